// Preloaded into a shop's Node. Most of its HTTP clients ignore the proxy variables, so this
// points connections to port 443 at tillproof's front. The certificate is still verified.
"use strict";

const net = require("net");

const front = /^(.+):(\d+)$/.exec(process.env.TILLPROOF_FRONT || "");
const allowed = (process.env.TILLPROOF_ALLOWED_HOSTS || "").split(",");

// A name with no dot is this machine or one of the shop's own services.
function isOutside(host) {
  return typeof host === "string" && host.includes(".") && !net.isIP(host) &&
    !host.endsWith(".localhost") && !allowed.includes(host.toLowerCase());
}

if (front) {
  const connect = net.Socket.prototype.connect;
  net.Socket.prototype.connect = function (...args) {
    // net.connect hands over its arguments as one array; tls.connect passes them as they are.
    const [options, ...rest] = Array.isArray(args[0]) ? args[0] : args;
    if (!options || Number(options.port) !== 443 || !isOutside(options.host)) {
      return connect.apply(this, args);
    }
    return connect.call(this, { ...options, host: front[1], port: Number(front[2]) }, ...rest);
  };
}
