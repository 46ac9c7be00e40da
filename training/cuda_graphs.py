"""Replays a function's kernels with one launch. Launching them one by one would take longer than a small network's step."""

from collections.abc import Callable

import torch

# Calls that run as usual first, while the libraries choose their algorithms and take their workspaces.
_WARM_UP_CALLS = 2

Work = Callable[[], None]


class Recorder:
    """The functions that one recorder wraps share their working memory, so they must not run at the same time."""

    def __init__(self) -> None:
        self._stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        self._pool = torch.cuda.graph_pool_handle()

    def __call__(self, work: Work) -> Work:
        """`work` must do the same operations each time, read nothing back, and leave its results in tensors made before."""
        calls = 0
        graph = torch.cuda.CUDAGraph()

        def replay() -> None:
            nonlocal calls
            calls += 1
            if calls <= _WARM_UP_CALLS:
                self._stream.wait_stream(torch.cuda.current_stream())
                with torch.cuda.stream(self._stream):
                    work()
                torch.cuda.current_stream().wait_stream(self._stream)
                return
            if calls == _WARM_UP_CALLS + 1:
                # Recording runs nothing.
                with torch.cuda.graph(graph, pool=self._pool, stream=self._stream):
                    work()
            graph.replay()

        return replay
