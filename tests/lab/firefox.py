"""An ordinary Firefox for Playwright, which drives it through WebDriver BiDi.

Playwright always asks to emulate media features, a command that Firefox ESR does not have yet. So it starts this
module in Firefox's place, which passes everything else on.
"""

import asyncio
import json
import shlex
import shutil
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from websockets.asyncio.client import connect
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed

LISTENING = "WebDriver BiDi listening on "
MISSING = "emulation.setMediaFeaturesOverride"


@contextmanager
def launch_firefox(playwright, **preferences):
    import pytest

    firefox = shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("Firefox is not on the path.")
    with TemporaryDirectory() as folder:
        stand_in = Path(folder, "firefox")
        stand_in.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-P", __file__, firefox])} "$@"\n')
        stand_in.chmod(0o755)
        preferences = {"ui.prefersReducedMotion": 1, **preferences}
        with playwright.firefox.launch(
            channel="moz-firefox", executable_path=stand_in, firefox_user_prefs=preferences
        ) as it:
            yield it


async def relay(command):
    process = await asyncio.create_subprocess_exec(*command, stderr=asyncio.subprocess.PIPE)
    line = ""
    while not line.startswith(LISTENING):
        line = (await process.stderr.readuntil()).decode()

    async def carry(source, target, back=None):
        with suppress(ConnectionClosed):
            async for text in source:
                if back and (asked := json.loads(text))["method"] == MISSING:
                    await back.send(json.dumps({"type": "success", "id": asked["id"], "result": {}}))
                else:
                    await target.send(text)
        await target.close()

    async def join(playwright):
        async with connect(
            line.removeprefix(LISTENING).strip() + playwright.request.path, proxy=None, **plain
        ) as firefox:
            await asyncio.gather(carry(playwright, firefox, playwright), carry(firefox, playwright))

    plain = {"max_size": None, "ping_interval": None, "compression": None}
    async with serve(join, "127.0.0.1", 0, **plain) as server:
        print(f"{LISTENING}ws://127.0.0.1:{server.sockets[0].getsockname()[1]}", file=sys.stderr, flush=True)
        await process.communicate()


if __name__ == "__main__":
    asyncio.run(relay(sys.argv[1:]))
