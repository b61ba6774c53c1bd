"""The calls that are made, and how each ended."""

import asyncio
import random
from dataclasses import dataclass, field

from client import Client, User
from deployment import UPSTREAMS

# A `pay` needs approval.
MIX = {"read": 0.4, "write": 0.5, "pay": 0.1}
ABANDONED_SHARE = 0.02
# Without it, an outage would use up the calls in a moment.
BACKOFF_SECONDS = 0.25


@dataclass
class Call:
    id: str
    user: User
    upstream: str
    tool: str
    amount: int
    replica: int
    in_session: bool
    is_abandoned: bool = False
    # An approval is sent to both replicas, so there can be two.
    results: list = field(default_factory=list)

    def outputs(self):
        return [result["structuredContent"] for result in self.results if not result.get("isError")]

    def outcome(self):
        if self.outputs():
            return "succeeded"
        if not self.results:
            return "abandoned" if self.is_abandoned else "disconnected"
        codes = sorted(result["content"][0]["text"].partition(":")[0] for result in self.results)
        return "over budget" if any("budget" in result["content"][0]["text"] for result in self.results) else codes[-1]


def plan(name, count, users, amount):
    choose = random.Random(name)
    tools = choose.choices(list(MIX), list(MIX.values()), k=count)
    return [
        Call(
            id=f"{name}-{number}",
            user=users[number % len(users)],
            upstream=choose.choice(UPSTREAMS),
            tool=tool,
            amount=amount,
            replica=choose.randrange(2),
            in_session=tool != "pay" and choose.random() < 0.5,
            is_abandoned=choose.random() < ABANDONED_SHARE,
        )
        for number, tool in enumerate(tools)
    ]


def reads_everywhere(name, users):
    """A call for each user, upstream server and replica, so that every connection is open afterwards."""
    routes = [(user, upstream, replica) for user in users for upstream in UPSTREAMS for replica in range(2)]
    return [
        Call(f"{name}-{number}", user, upstream, "read", 0, replica, False)
        for number, (user, upstream, replica) in enumerate(routes)
    ]


async def make(call, client):
    arguments = {"id": call.id, "user": call.user.name, "amount": call.amount}
    params = {"name": f"{call.upstream}_{call.tool}", "arguments": arguments}

    async def send(replica, params):
        try:
            return await client.call(replica, call.user, params, call.in_session)
        except (ConnectionError, EOFError):
            return None

    results = [await send(call.replica, params)]
    if results[0] and "requestState" in results[0]:
        params |= {"requestState": results[0]["requestState"], "inputResponses": {"approval": {"action": "accept"}}}
        results = await asyncio.gather(send(0, params), send(1, params))
    call.results = [result for result in results if result]


class Workload:
    def __init__(self, calls, ports):
        self.calls, self.ports, self.started, self.allowed = calls, ports, 0, len(calls)

    async def run(self, at_once):
        await asyncio.gather(*(self.work(Client(self.ports)) for _ in range(at_once)))

    async def work(self, client):
        while self.started < len(self.calls):
            if self.started >= self.allowed:
                await asyncio.sleep(0.05)
                continue
            call = self.calls[self.started]
            self.started += 1
            if call.is_abandoned:
                task = asyncio.create_task(make(call, client))
                await asyncio.wait([task], timeout=random.random() / 10)
                task.cancel()
                await asyncio.wait([task])
                if not task.cancelled():
                    task.result()
            else:
                await make(call, client)
                if call.outcome() not in ["succeeded", "over budget"]:
                    await asyncio.sleep(BACKOFF_SECONDS)
        client.close()

    async def reach(self, share):
        """Waits until this share has started. The load then runs only a little further, so no outage is missed."""
        self.allowed = (share + 0.1) * len(self.calls)
        while self.started < share * len(self.calls):
            await asyncio.sleep(0.01)
