"""Where calib keeps its own files in a session's folder."""

OUTPUT, HISTORY = "output", "history"
OUTPUT_MANIFEST = ".calib-output.json"
CASES = "cases"  # pictures and videos, which trainees see on their phones
MEDIA_TYPES = {
    **{f".{kind}": f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp", "avif")},
    **{f".{kind}": f"video/{kind}" for kind in ("mp4", "webm")},
    ".jpg": "image/jpeg",
    ".m4v": "video/mp4",
    ".mov": "video/quicktime",
}
