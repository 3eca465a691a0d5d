"""Where Keras computes: the device, its precision, and how a batch is shared among several."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import keras

from scenetext.core.console import log
from scenetext.core.errors import ScenetextError
from scenetext.core.parallel import cores
from scenetext.recognizer.engine.backend import silenced
from scenetext.recognizer.training.recipe import Training


@dataclass(frozen=True)
class Device:
    gpu: str = ""  # its name
    replicas: int = 1
    precision: str = "float32"
    compiled: bool = False  # by XLA
    strategy: Any = None  # TensorFlow's, where it has several replicas
    distribution: Any = None  # Keras's, where JAX has

    def __str__(self) -> str:
        place = f"GPU ({self.gpu})" if self.gpu else f"CPU ({cores()} core{'s' * (cores() > 1)})"
        place += f" × {self.replicas}" * (self.replicas > 1)
        backend = {"tensorflow": "TensorFlow", "jax": "JAX"}[keras.backend.backend()]
        return f"{place} with {backend}, {self.precision}" + ", compiled" * self.compiled

    def active(self) -> AbstractContextManager[Any]:
        """Within this, the network is built and run."""
        return self.distribution.scope() if self.distribution else nullcontext()

    @contextmanager
    def building(self) -> Iterator[None]:
        """Only the network in training takes this precision: stored ones are float32."""
        keras.config.set_dtype_policy(self.precision)
        try:
            with self.strategy.scope() if self.strategy else self.active():
                yield
        finally:
            keras.config.set_dtype_policy("float32")


def choose_device(settings: Training) -> Device:
    backend = keras.backend.backend()
    if backend not in ("tensorflow", "jax"):
        raise ScenetextError(f"KERAS_BACKEND is {backend}. Set it to tensorflow or jax.")
    with silenced():
        gpus = (_jax_gpus if backend == "jax" else _tensorflow_gpus)(settings)
    if not gpus and settings.device != "cpu":
        _report_no_gpu(backend, is_required=settings.device == "gpu")
    replicas = settings.replicas or len(gpus) or 1
    if replicas > len(gpus) > 0:
        raise ScenetextError(f"train.replicas is {replicas}, but there are {len(gpus)} GPUs.")

    name, capability = gpus[0] if gpus else ("", 0)
    mixed = (
        "mixed_bfloat16" if capability >= 8 else "mixed_float16" if capability >= 7 else "float32"
    )
    is_sensitive = settings.optimizer in ("rprop", "conjugate-gradients")
    precision = settings.precision or ("float32" if is_sensitive else mixed)
    # On TensorFlow, XLA is slower on a CPU, and takes one replica only.
    compiled = bool(gpus) and replicas == 1
    compiled = backend == "jax" or (compiled if settings.compiled is None else settings.compiled)
    if replicas == 1:
        return Device(name, 1, precision, compiled)
    kind = "gpu" if gpus else "cpu"
    if backend == "jax":
        devices = keras.distribution.list_devices(kind)[:replicas]
        parallel = keras.distribution.DataParallel(devices=devices)
        return Device(name, replicas, precision, compiled, distribution=parallel)
    import tensorflow

    with silenced():
        strategy = tensorflow.distribute.MirroredStrategy([f"{kind}:{i}" for i in range(replicas)])
    return Device(name, replicas, precision, compiled, strategy)


def _tensorflow_gpus(settings: Training) -> list[tuple[str, float]]:
    """Each GPU's name and compute capability."""
    from tensorflow import config

    gpus = config.list_physical_devices("GPU")
    if gpus and settings.device == "cpu":
        config.set_visible_devices(gpus := [], "GPU")
    if not gpus and settings.replicas > 1:
        logical = [config.LogicalDeviceConfiguration()] * settings.replicas
        config.set_logical_device_configuration(config.list_physical_devices("CPU")[0], logical)
    details = map(config.experimental.get_device_details, gpus)
    return [(d.get("device_name", "GPU"), d.get("compute_capability", (0,))[0]) for d in details]


def _jax_gpus(settings: Training) -> list[tuple[str, float]]:
    import jax

    if settings.device == "cpu":
        jax.config.update("jax_platforms", "cpu")
    if settings.replicas > 1:
        jax.config.update("jax_num_cpu_devices", settings.replicas)
    gpus = (device for device in jax.devices() if device.platform == "gpu")
    return [(gpu.device_kind, float(getattr(gpu, "compute_capability", 0))) for gpu in gpus]


def _report_no_gpu(backend: str, is_required: bool) -> None:
    remedy = "install jax[cuda]" if backend == "jax" else "install scenetext's `gpu` extra"
    listed = ""
    if tool := shutil.which("nvidia-smi"):
        listed = subprocess.run([tool, "-L"], capture_output=True, text=True).stdout
    if listed.startswith("GPU"):
        problem = (
            f"{listed.partition(' (')[0]} is present, but {backend} cannot use it: {remedy}, "
            "and check the driver and CUDA_VISIBLE_DEVICES."
        )
        if is_required:
            raise ScenetextError(problem)
        log.warning("%s Training on the CPU.", problem)
    elif is_required:
        raise ScenetextError("No GPU was found. Leave out --device gpu to train on the CPU.")
