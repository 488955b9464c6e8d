"""Installs the real servers that the tests run against, and Node, from conda-forge.

Usage: install_servers.py FOLDER
"""

import asyncio
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve

# PostgreSQL has a prefix to itself because a test run by root has to copy it.
PREFIXES = {
    "kubernetes": [
        "kubernetes-server ==1.34.3",
        "kubernetes-client ==1.34.3",
        "etcd ==3.4.16",
    ],
    "node": ["nodejs ==22.22.3"],
    "postgresql": ["postgresql ==18.6"],
    "prometheus": ["prometheus ==2.34.0"],
}


async def install_servers(folder: Path) -> None:
    cache = folder / "cache"
    gateway = Gateway(cache_dir=cache / "index")
    for name, pins in PREFIXES.items():
        print(f"Installing {', '.join(pins)}", file=sys.stderr)
        packages = await solve(
            ["conda-forge"],
            pins,
            gateway=gateway,
            virtual_packages=VirtualPackage.detect(),
        )
        await install(
            packages,
            folder / name,
            cache_dir=cache / "packages",
            execute_link_scripts=False,
            show_progress=False,
        )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    asyncio.run(install_servers(Path(sys.argv[1]).resolve()))
