"""From a System and a Dataset to a Recognizer: the one algorithm, and what it lends to searches."""
