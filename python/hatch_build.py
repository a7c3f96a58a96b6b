"""Builds the self-contained program and puts it in the wheel."""

import os
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ProgramHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        # pip hides a build's output, so this is no place to install system packages.
        for command in (
            ["bash", "setup/packages.sh", "require", "harness"],
            ["make", "-C", "harness", f"-j{os.cpu_count()}"],
        ):
            if subprocess.run(command, cwd=root, check=False).returncode != 0:
                raise SystemExit("samebuild could not be built: see the messages above")

        build_data["shared_scripts"][str(root / "build/bin/samebuild")] = "samebuild"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
