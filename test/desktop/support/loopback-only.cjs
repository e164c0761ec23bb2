// Preloaded into server-everything, which would listen on every interface. Prints the free port that it gets instead.
const { Server } = require('node:net');

const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  return listen.call(this, 0, '127.0.0.1', () => process.send(this.address().port));
};
process.on('disconnect', () => process.exit());
