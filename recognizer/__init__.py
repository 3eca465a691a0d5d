"""Labelled images in, a model and its answers out."""

import os

# ONNX Runtime reports to its maker and keeps a device identifier, unless told so before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
# TensorFlow would turn this on for itself.
os.environ.setdefault("ENABLE_RUNTIME_UPTIME_TELEMETRY", "0")
