// Preloaded into each peer: the examples listen on every interface and have no option for it.
// This is plain JavaScript so that no compiler counts towards a peer's start-up time or memory.
const { Server } = require("node:net");

const listen = Server.prototype.listen;
Server.prototype.listen = function (port, ...rest) {
  return listen.call(this, port, "127.0.0.1", ...rest.filter((argument) => typeof argument === "function"));
};
