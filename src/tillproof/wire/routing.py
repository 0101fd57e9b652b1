"""The environment variables and runtime shims that send a shop's calls to the front."""

import json
import shutil
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath, PureWindowsPath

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
        between_paths = ";" if isinstance(folder, PureWindowsPath) else ":"

        def before(name: str, ours: object, separator: str) -> str:
            return _joined(separator, str(ours), base.get(name))

        no_proxy = _joined(",", _OWN_HOSTS, base.get("NO_PROXY") or base.get("no_proxy"))
        node_shim = str(folder / "node.cjs")
        if " " in node_shim:
            node_shim = json.dumps(node_shim, ensure_ascii=False)
        trust = trust_variables(folder, base)
        # An empty entry stands for PHP's own folder, which loads its extensions.
        php_folders = (base.get("PHP_INI_SCAN_DIR", ""), str(folder / "php"))
        return {
            **dict.fromkeys(("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"), self.proxy),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), no_proxy),
            **trust,
            "JAVA_TOOL_OPTIONS": f"{trust['JAVA_TOOL_OPTIONS']} {self._java_proxy(no_proxy)}",
            "NODE_OPTIONS": before("NODE_OPTIONS", f"--require={node_shim}", " "),
            "PYTHONPATH": before("PYTHONPATH", folder / "python", between_paths),
            "PHP_INI_SCAN_DIR": between_paths.join(php_folders),
            # RUBYOPT cannot hold a path with a space, so the shim is found through RUBYLIB.
            "RUBYLIB": before("RUBYLIB", folder / "ruby", between_paths),
            "RUBYOPT": before("RUBYOPT", "-rtillproof_shim", " "),
            "TILLPROOF_FRONT": f"{self.host}:{self.tls_port}",
            "TILLPROOF_ALLOWED_HOSTS": ",".join(self.allowed),
        }

    def _java_proxy(self, no_proxy: str) -> str:
        direct = []
        for entry in no_proxy.replace(",", " ").split():
            name = entry.removeprefix("*.").lstrip(".")
            direct += [f"[{name}]"] if name.count(":") > 1 else [name, f"*.{name}"]
        return _java_options(
            {
                "http.proxyHost": self.host,
                "http.proxyPort": self.proxy_port,
                "https.proxyHost": self.host,
                "https.proxyPort": self.proxy_port,
                "http.nonProxyHosts": "|".join(direct),
            }
        )


def trust_variables(folder: PurePath, base: Mapping[str, str]) -> dict[str, str]:
    """The part of the variables that makes a shop trust the front, and routes nothing."""
    bundle = str(folder / "bundle.pem")
    store = {
        "javax.net.ssl.trustStore": folder / "truststore.p12",
        "javax.net.ssl.trustStoreType": "PKCS12",
        "javax.net.ssl.trustStorePassword": "",
    }
    return {
        **dict.fromkeys(("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"), bundle),
        "NODE_EXTRA_CA_CERTS": str(folder / "ca.pem"),
        # Java takes the last of two values.
        "JAVA_TOOL_OPTIONS": _joined(" ", base.get("JAVA_TOOL_OPTIONS"), _java_options(store)),
    }


def install_shims(folder: Path, *of_providers: Path) -> None:
    """Copies the shims beside the CA, so that one folder is all that a container must mount."""
    ignore = shutil.ignore_patterns("__pycache__")
    for source in (_SHIMS, *of_providers):
        shutil.copytree(
            source, folder, ignore=ignore, copy_function=shutil.copyfile, dirs_exist_ok=True
        )


def _joined(separator: str, *parts: str | None) -> str:
    return separator.join(filter(None, parts))


def _java_options(properties: Mapping[str, object]) -> str:
    options = (f"-D{name}={value}" for name, value in properties.items())
    return " ".join(f'"{option}"' if {" ", "'"} & set(option) else option for option in options)
