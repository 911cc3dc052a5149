"""Code shared by the three apps. It imports none of them."""

import os

# onnxruntime and huggingface_hub read these variables on import, and subprocesses inherit them.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")

# Some mirrors recommend a timeout of years, but httpcore2 raises OverflowError past 2,147,483 s.
for _name in ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"):
    if os.environ.get(_name, "").isdecimal():
        os.environ[_name] = str(min(int(os.environ[_name]), 86_400))
