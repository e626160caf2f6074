"""Programs that some tests need."""

import os

import pytest


def lacking(program):
    (pytest.fail if os.environ.get("FOURFOLD_REQUIRE_PROGRAMS") else pytest.skip)(f"{program} is not installed")
