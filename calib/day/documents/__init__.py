"""The trainee's and the trainer's papers."""
