// echo_server.js KEY CERTIFICATE: answers each request with its headers, over HTTP/1.1 and HTTP/2.
// Ports 80 and 8080 have no TLS; 443 has. /events streams, /repository is git's own server, which
// wants the "user:password" in ./wanted, and an upgrade gets a WebSocket's greeting and then an echo.
const fs = require('fs'), crypto = require('crypto');
const [key, cert] = process.argv.slice(2);

function serveGit(request, response) {
	const [path, query = ''] = request.url.split('?'), headers = request.headers;
	const backend = require('child_process').execFile('git', ['http-backend'], {
		uid: fs.statSync('.').uid, gid: fs.statSync('.').gid, encoding: 'latin1', maxBuffer: Infinity,
		env: {
			PATH: process.env.PATH, GIT_PROJECT_ROOT: process.cwd(), GIT_HTTP_EXPORT_ALL: '1', REMOTE_USER: 'me',
			REQUEST_METHOD: request.method, PATH_INFO: path, QUERY_STRING: query,
			CONTENT_TYPE: headers['content-type'], HTTP_CONTENT_ENCODING: headers['content-encoding'],
			GIT_PROTOCOL: headers['git-protocol'],
		},
	}, (error, output) => {
		const end = output.indexOf('\r\n\r\n');
		const fields = Object.fromEntries(output.slice(0, end).split('\r\n').map(line => line.split(': ')));

		response.writeHead(parseInt(fields.Status || 200), fields).end(output.slice(end + 4), 'latin1');
	});

	request.pipe(backend.stdin.on('error', () => {}));
}

function answer(request, response) {
	const headers = request.headers;
	let size = 0;

	if (request.url === '/events') {
		response.write('first\n');
		return;
	}
	if (request.url.startsWith('/repository')) {
		const pair = Buffer.from((headers.authorization || '').slice(6), 'base64').toString();

		if (pair !== fs.readFileSync('wanted', 'utf8'))
			return response.writeHead(401, {'www-authenticate': 'Basic realm="git"'}).end();
		return serveGit(request, response);
	}
	request.on('data', chunk => size += chunk.length).on('end', () => response.end(JSON.stringify(
		{...headers, size, method: request.method, path: request.url, version: request.httpVersion}) + '\n'));
}

function upgrade(request, socket) {
	const accept = crypto.createHash('sha1')
		.update(request.headers['sec-websocket-key'] + '258EAFA5-E914-47DA-95CA-C5AB0DC85B11').digest('base64');

	socket.write(`HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n` +
		`Sec-WebSocket-Accept: ${accept}\r\nX-Seen: ${request.headers.authorization}\r\n\r\n`);
	socket.on('error', () => {}).pipe(socket);
}

for (const port of [80, 8080])
	require('http').createServer(answer).on('upgrade', upgrade).listen(port);
require('http2').createSecureServer({key: fs.readFileSync(key), cert: fs.readFileSync(cert), allowHTTP1: true}, answer)
	.on('upgrade', upgrade).listen(443);
