"""The environment variables and runtime shims that send a shop's calls to the front."""

import json
import os
import shutil
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath

_SHIMS = Path(__file__).with_name("shims")
_OWN_HOSTS = "localhost,127.0.0.1,::1"


@dataclass(frozen=True)
class Routing:
    host: str
    proxy_port: int
    tls_port: int
    allowed: Collection[str] = ()

    @property
    def proxy(self) -> str:
        return f"http://{self.host}:{self.proxy_port}"

    def is_in(self, env: Mapping[str, str]) -> bool:
        return self.proxy in (env.get("HTTPS_PROXY"), env.get("https_proxy"))

    def variables(self, folder: PurePath, base: Mapping[str, str] | None = None) -> dict[str, str]:
        """What to set on top of `base`, for a shop that sees the shared files in `folder`."""
        base = base or {}

        def before(name: str, ours: str, separator: str) -> str:
            return separator.join(filter(None, (ours, base.get(name))))

        no_proxy = ",".join(
            filter(None, (_OWN_HOSTS, base.get("NO_PROXY") or base.get("no_proxy")))
        )
        bundle = str(folder / "bundle.pem")
        node_shim = str(folder / "node.cjs")
        if " " in node_shim:
            node_shim = json.dumps(node_shim, ensure_ascii=False)
        return {
            **dict.fromkeys(("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"), self.proxy),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), no_proxy),
            **dict.fromkeys(("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"), bundle),
            "NODE_EXTRA_CA_CERTS": str(folder / "ca.pem"),
            "NODE_OPTIONS": before("NODE_OPTIONS", f"--require={node_shim}", " "),
            "PYTHONPATH": before("PYTHONPATH", str(folder / "python"), os.pathsep),
            "TILLPROOF_FRONT": f"{self.host}:{self.tls_port}",
            "TILLPROOF_ALLOWED_HOSTS": ",".join(self.allowed),
        }


def install_shims(folder: Path) -> None:
    """Copies the shims beside the CA, so that one folder is all that a container must mount."""
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(
        _SHIMS, folder, ignore=ignore, copy_function=shutil.copyfile, dirs_exist_ok=True
    )
