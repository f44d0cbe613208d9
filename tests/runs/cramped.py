"""A history with tiny limits, in which a few dozen Steps meet what otherwise takes millions."""

from contextlib import contextmanager

import pytest

from driftbloom.runs import checkpoints, lives, replay


@contextmanager
def cramp():
    """A checkpoint after every batch and edit, whatever the clock says; short batches; constant thinning."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(replay, "CHECKPOINT_SECONDS", 0)
        patch.setattr(replay, "CHECKPOINT_SECONDS_A_SITE", 0)
        patch.setattr(replay, "BATCH_STEPS", 3)
        patch.setattr(replay, "LAST_CHECKPOINT_LEAD", 2)
        patch.setattr(checkpoints, "MOST_CHECKPOINTS", 10)
        patch.setattr(lives, "FIRST_STRETCH", 2)
        yield
