"""What can be worked out about a run from outside its engine. An observer changes no run and no file."""
