"""Loads two replicas of the gateway while Redis, the upstream servers and a replica are killed and restarted."""

import argparse
import asyncio
import contextlib
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

from checks import check_calls, check_connections, check_coverage, check_release
from client import Client, User
from deployment import PUBLIC_URL, Deployment
from http_messages import post
from upstream import IDLE_SECONDS
from workload import MIX, Workload, plan, reads_everywhere

# Budgets cover this share of the load, which is reached even if the outages fail many calls.
BUDGET_SHARE = 0.5
# How much of the load each outage lasts for.
OUTAGE_SHARE = 0.04
SETTLE_SECONDS = 10


async def disrupt(deployment, workload):
    for share, server in [(0.15, deployment.remote), (0.3, deployment.replicas[0]), (0.45, deployment.redis)]:
        await workload.reach(share)
        server.kill()
        await workload.reach(share + OUTAGE_SHARE)
        await server.start()
    await workload.reach(0.6)
    deployment.kill_local_servers()
    await workload.reach(1)


async def sabotage(deployment, ports):
    """Breaks what a misconfigured replica does not. The result holds connections open."""
    for file in [deployment.journal, deployment.audit_log]:
        lines = file.read_text().splitlines(keepends=True)
        file.write_text("".join(lines[: len(lines) // 2] + lines[len(lines) // 2 + 20 :]))
    newcomer = User("newcomer", deployment.issuer.token("newcomer", PUBLIC_URL))
    await Workload(reads_everywhere("new", [newcomer]), ports).run(1)
    writers = [(await asyncio.open_connection("127.0.0.1", ports[0]))[1] for _ in range(4)]
    for writer in writers:
        writer.write(post({"authorization": f"Bearer {newcomer.token}"}, bytes(15 << 20))[:-1])
        await writer.drain()
    return writers


async def settled(deployment, check=None):
    """What the replicas hold once they are idle. It waits a while for `check` to hold."""
    await asyncio.sleep(IDLE_SECONDS + 1)
    deadline = time.monotonic() + (0 if deployment.is_sabotaged else SETTLE_SECONDS)
    while True:
        held = [replica.resources() for replica in deployment.replicas]
        if not check or not any(check(held).values()) or time.monotonic() > deadline:
            return held
        await asyncio.sleep(0.5)


async def disconnect(deployment, users, ports):
    """Ends every upstream connection. The gateway learns of a remote server's end only from a call."""
    deployment.kill_local_servers()
    deployment.remote.kill()
    calls = [call for call in reads_everywhere("last", users) if call.upstream == "remote"]
    await Workload(calls, ports).run(len(calls))


async def test(deployment, options):
    await deployment.start()
    ports = [replica.port for replica in deployment.replicas]
    users = [User(f"user-{n}", deployment.issuer.token(f"user-{n}", PUBLIC_URL)) for n in range(options.users)]
    with contextlib.closing(Client(ports)) as client:
        for user in users:
            await client.open_session(user)
    fresh = [replica.resources() for replica in deployment.replicas]

    # Each replica takes the whole load, as it will while the other is down.
    warm_up = []
    for port in ports:
        calls = reads_everywhere(f"open-{port}", users) + plan(f"warm-{port}", 2 * options.at_once, users, amount=0)
        await Workload(calls, [port, port]).run(options.at_once)
        warm_up += calls
    warm = await settled(deployment)

    load, start = Workload(plan("load", options.calls, users, amount=1), ports), time.monotonic()
    await asyncio.gather(load.run(options.at_once), disrupt(deployment, load))
    outcomes = Counter(call.outcome() for call in load.calls).most_common()
    print(f"{options.calls} calls in {time.monotonic() - start:.1f} s: {dict(outcomes)}")

    afterwards = reads_everywhere("after", users)
    await Workload(afterwards, ports).run(options.at_once)
    _held = await sabotage(deployment, ports) if options.sabotage else None
    loaded = await settled(deployment, partial(check_connections, warm))
    if not options.sabotage:
        await disconnect(deployment, users, ports)
    end = await settled(deployment, partial(check_release, fresh))
    for name, held in [("fresh", fresh), ("warm", warm), ("after the load", loaded), ("disconnected", end)]:
        print(f"{name:>14}:", *held)
    guarantees = check_calls(deployment, warm_up + load.calls + afterwards)
    guarantees |= check_connections(warm, loaded) | check_release(fresh, end)
    return guarantees if options.sabotage else guarantees | check_coverage(load.calls, afterwards)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matimo", type=lambda path: Path(path).resolve())
    parser.add_argument("--calls", type=int, default=100_000)
    parser.add_argument("--at-once", type=int, default=1000)
    parser.add_argument("--users", type=int, default=100)
    parser.add_argument("--sabotage", action="store_true", help="break every guarantee, and require each check to fail")
    options = parser.parse_args()
    spend = options.calls * BUDGET_SHARE
    limits = {"own": int(spend * MIX["write"] / options.users), "shared": int(spend * MIX["pay"])}
    with tempfile.TemporaryDirectory() as folder:
        deployment = Deployment(options.matimo, Path(folder), limits, options.sabotage)
        try:
            checks = asyncio.run(test(deployment, options))
        finally:
            deployment.stop()
    for name, faults in checks.items():
        verdict = "ok  " if bool(faults) == options.sabotage else "FAIL"
        print(f"{verdict} {name}" + (f": broken by {len(faults)}, such as {faults[0]!s:.300}" if faults else ""))
    sys.exit(any(bool(faults) != options.sabotage for faults in checks.values()))


if __name__ == "__main__":
    main()
