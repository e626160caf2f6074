"""The Recognizer: how it reads new cases, how it decides, and its file."""
