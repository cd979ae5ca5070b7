"""Work in several processes, which needs sockets and /dev/shm outside the sandbox."""

import pytest

from tests.execute.notebooks import FIT, events, job, printed

SETUP = """import multiprocessing, os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import shared_memory
def square(n):
    return n * n
def count(shared, lock, queue, n):
    with lock:
        shared['total'] += n
    queue.put(bytes(200_000))
def add(value, array):
    value.value += 1
    array[0] += 2"""
USES = {
    "pool": "with context.Pool() as pool:\n    print(sum(pool.map(square, [1, 2, 3])))",
    "executor": "with ProcessPoolExecutor(2, context) as pool:\n    print(sum(pool.map(square, [1, 2, 3])))",
    "manager": """with context.Manager() as manager, context.Pool(2) as pool:
    shared, lock, queue = manager.dict(total=8), manager.Lock(), manager.Queue()
    pool.starmap(count, [(shared, lock, queue, n) for n in (1, 2, 3)])
    assert [len(queue.get()) for _ in range(3)] == [200_000] * 3
    print(shared['total'])""",
    "shared-values": """value, array = context.Value('i', 5), context.Array('i', [6])
child = context.Process(target=add, args=(value, array))
child.start()
child.join()
print(value.value + array[0])""",
    "shared-memory": """block = shared_memory.SharedMemory(create=True, size=1)
block.buf[0] = 14
again = shared_memory.SharedMemory(block.name)
print(again.buf[0])
block.unlink()""",
}


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
@pytest.mark.parametrize("use", USES)
def test_it_works_under_every_start_method(executor, use, method):
    evidence = executor.run(job(SETUP, f"context = multiprocessing.get_context({method!r})", USES[use]))
    assert [cell.error for cell in evidence.log.cells] == [None] * 3
    assert (printed(evidence), events(evidence, "gap")) == ("14", [])


def test_a_fit_in_a_spawned_process_is_not_passed_over(executor):
    spawn = "import multiprocessing\nwith multiprocessing.get_context('spawn').Pool(1) as pool:\n"
    evidence = executor.run(job(f"{spawn}    pool.apply(exec, [{FIT!r}, {{}}])"))
    (gap,) = events(evidence, "gap")
    assert "another process" in gap.reason and not gap.tampering


@pytest.mark.slow
def test_torch_loads_with_workers_and_sends_tensors(executor):
    pytest.importorskip("torch")
    loads = """import torch
data = torch.utils.data.TensorDataset(torch.arange(8.0))
for settings in ({}, dict(persistent_workers=True, prefetch_factor=3), dict(multiprocessing_context='spawn')):
    loader = torch.utils.data.DataLoader(data, batch_size=3, shuffle=True, num_workers=2, **settings)
    print([int(sum(batch.sum() for (batch,) in loader)) for epoch in range(2)])"""
    sends = """with torch.multiprocessing.get_context('spawn').Pool(1) as pool:
    print(pool.apply(torch.neg, [torch.ones(2)]).tolist())"""
    evidence = executor.run(job(loads, sends))
    assert [cell.error for cell in evidence.log.cells] == [None] * 2
    assert (printed(evidence, 0), printed(evidence)) == ("\n".join(["[28, 28]"] * 3), "[-1.0, -1.0]")
