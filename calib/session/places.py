"""Where calib keeps its own files in a session's folder."""

OUTPUT, HISTORY = "output", "history"
OUTPUT_MANIFEST = ".calib-output.json"
