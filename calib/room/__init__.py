"""The app that trainees' phones talk to. It knows of a session only what `interface` describes."""
