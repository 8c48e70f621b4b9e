"""Suites and fuzzing on a Dask cluster. Workers need roadtest installed, but no shared disk."""

from __future__ import annotations

import contextlib
import functools
import json
import logging
import math
import os
import sys
import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from . import _agent_process, _bundle, _native
from ._options import StrPath, one_or_many

try:
    import distributed
except ModuleNotFoundError as error:
    raise _native.InputError(
        "Dask is not installed: run `pip install '.[dask]'` in roadtest's checkout"
    ) from error

_CONNECT_SECONDS = 10
_TASKS_PER_THREAD = 4
_MAX_CASES_PER_TASK = 500


class Cluster:
    """A Dask cluster for the `cluster` argument of `roadtest.run` and `roadtest.fuzz`; a context manager.

    `scheduler` is an address, or a client, which is left open. Without a scheduler, `workers` processes start
    on this machine (0 means one per core). `upload` lists files that agents need and no scenario names.
    """

    def __init__(
        self,
        scheduler: str | distributed.Client = "",
        *,
        workers: int = 0,
        upload: StrPath | Iterable[StrPath] = (),
    ) -> None:
        self._uploads = one_or_many(upload)
        for path in self._uploads:
            if not os.path.exists(path):
                raise _native.InputError(f"there is no file or folder {path} to upload")
        self._owned = contextlib.ExitStack()
        self._sent: tuple[_bundle.Manifest, distributed.Future[Any]] | None = None
        if isinstance(scheduler, str):
            scheduler = self._connect(scheduler or self._owned.enter_context(_local_cluster(workers)))
        self.client = scheduler

    def close(self) -> None:
        self._sent = None
        self._owned.close()

    def __enter__(self) -> Cluster:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def run(self, descriptors: Sequence[str], inputs: Iterable[tuple[str, str]]) -> Iterator[str]:
        """Yields each case's result as JSON, in order. Dask reruns the tasks of a worker that dies."""
        threads = sum(self.client.nthreads().values())
        if threads == 0:
            print("roadtest: waiting for the scheduler to have workers", file=sys.stderr)
        size = min(math.ceil(len(descriptors) / (_TASKS_PER_THREAD * max(threads, 1))), _MAX_CASES_PER_TASK)
        bundle = self._send(_bundle.list_files(inputs, self._uploads))
        tasks = [
            self.client.submit(_run_cases, bundle, "\n".join(descriptors[start : start + size]), pure=False)
            for start in range(0, len(descriptors), size)
        ]
        for task in tasks:
            yield from task.result()

    def _connect(self, address: str | distributed.LocalCluster) -> distributed.Client:
        try:
            if isinstance(address, str):  # Fail at once on a malformed address; a Client would wait.
                distributed.comm.addressing.resolve_address(address)
            client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            self._owned.close()
            raise _native.InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
        self._owned.callback(client.close)
        return client

    def _send(self, manifest: _bundle.Manifest) -> distributed.Future[Any]:
        """Sends the files as a task, which the scheduler keeps; scattered data dies with its worker."""
        if self._sent is None or self._sent[0] != manifest:
            packed = _PackedBundle(manifest, _bundle.pack(manifest))
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._sent = manifest, self.client.submit(packed.checked, key=f"roadtest-files-{packed.key}")
        return self._sent[1]


def _local_cluster(workers: int) -> distributed.LocalCluster:
    return distributed.LocalCluster(
        n_workers=workers or os.cpu_count(),
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.ERROR,
    )


class _PackedBundle:
    """Zipped input files. Instances compare by the manifest's digest, so a worker unpacks each only once."""

    def __init__(self, manifest: _bundle.Manifest, data: bytes) -> None:
        self.version = _native.VERSION
        self.key = manifest.digest
        self.manifest = manifest
        self.data = data

    def checked(self) -> _PackedBundle:
        if self.version != _native.VERSION:
            raise _native.InputError(f"a worker has roadtest {_native.VERSION}, but this is {self.version}")
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _PackedBundle) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)


_unpacking = threading.Lock()


@functools.lru_cache(maxsize=2)
def _unpack(packed: _PackedBundle, folder: str) -> _bundle.UnpackedBundle:
    return _bundle.UnpackedBundle(packed.manifest, packed.data, folder)


def _run_cases(packed: _PackedBundle, descriptors: str) -> list[str]:
    with _unpacking:
        unpacked = _unpack(packed.checked(), distributed.get_worker().local_directory)
    _agent_process.extra_path.set(unpacked.python_path)
    results = _native.run_bundle(descriptors.split("\n"), unpacked.copies, unpacked.towns)
    return [json.dumps(unpacked.with_sender_paths(json.loads(result))) for result in results]
