# A network of the tests' own: a namespace with only a loopback device, and its own hosts file and
# name server. pinwrap takes it for the host's, so no packet and no query can reach a real one.
# shellcheck disable=SC2034 # for the tests

FIXTURES=$(cd "${BASH_SOURCE[0]%/*}/fixtures/net" && pwd -P)
# Reserved for documentation, and not private. Here they are on the loopback device.
PUBLIC=203.0.113.7
PUBLIC6=2001:db8::7

# world_start DIRECTORY: its files and logs go there.
world_start() {
	export WORLD=$1
	echo 'nameserver 127.0.0.1' >"$WORLD/resolv.conf"
	printf '%s\n' '127.0.0.1 localhost' "$PUBLIC listed.test" >"$WORLD/hosts"
	mkfifo "$WORLD/ready" "$WORLD/ready-user"
	# shellcheck disable=SC2016 # for the inner shell
	unshare --map-root-user --net --mount sh -ec '
		exec >"$WORLD/ready"
		ip link set lo up
		ip address add "$1" dev lo
		ip address add "$2" dev lo nodad 2>/dev/null || true
		mount --bind "$WORLD/resolv.conf" /etc/resolv.conf
		mount --bind "$WORLD/hosts" /etc/hosts
		echo
		exec sleep infinity' - "$PUBLIC" "$PUBLIC6" 3>&- &
	export WORLD_PID=$!
	echo "$WORLD_PID" >"$WORLD/pids"
	read -r <"$WORLD/ready"
	((EUID == 0)) || world_start_user
	world_join
	world_serve 7999 python3 "$FIXTURES/servers.py" "$WORLD" "$PUBLIC" "$PUBLIC6"
}

# One user namespace for all that runs as ourselves: a sandbox's owner serves no client of another.
world_start_user() {
	# shellcheck disable=SC2016 # for the inner shell
	nsenter --target "$WORLD_PID" --user --preserve-credentials \
		unshare --map-user="$EUID" --map-group="$(id -g)" \
		sh -c 'echo >"$WORLD/ready-user"; exec sleep infinity' 3>&- &
	export WORLD_USER_PID=$!
	echo "$WORLD_USER_PID" >>"$WORLD/pids"
	read -r <"$WORLD/ready-user"
}

# Sets the prefixes that run a command there: WORLD_ROOT for servers, WORLD_USER as ourselves.
world_join() {
	WORLD_ROOT=(nsenter --target "$WORLD_PID" --user --net --mount --preserve-credentials)
	WORLD_USER=("${WORLD_ROOT[@]}")
	((EUID == 0)) || WORLD_USER+=(nsenter --target "$WORLD_USER_PID" --user --preserve-credentials)
}

world() { "${WORLD_USER[@]}" env -C "$PWD" "$@"; }
pinwrap() { world pinwrap "$@"; }

# world_spawn COMMAND...: in the background; $! is the command's own process.
world_spawn() {
	"${WORLD_USER[@]}" env -C "$PWD" "$@" <&0 3>&- &
}

world_listens() { [[ $(world ss -Hltun "sport = :$1") ]]; }

# world_serve PORT COMMAND...: returns when the port is open.
world_serve() {
	"${WORLD_ROOT[@]}" "${@:2}" >>"$WORLD/servers.log" 2>&1 3>&- &
	echo $! >>"$WORLD/pids"
	local deadline=$((SECONDS + 60))
	until world_listens "$1"; do
		if ((SECONDS >= deadline)) || ! kill -0 $!; then
			cat "$WORLD/servers.log"
			return 1
		fi
		sleep 0.02
	done
}

world_stop() { xargs kill <"$WORLD/pids" 2>/dev/null || true; }

world_has_ipv6() { [[ $(world ip -6 address show to "$PUBLIC6") ]]; }

# world_certify NAME...: makes a CA, $WORLD/ca.pem, and with it $WORLD/server.pem for the names.
world_certify() {
	local new=(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2)
	local names=${*/#/DNS:}
	"${new[@]}" -subj /CN=ca -keyout "$WORLD/ca.key" -out "$WORLD/ca.pem" \
		-addext keyUsage=critical,keyCertSign 2>/dev/null
	"${new[@]}" -subj /CN=server -keyout "$WORLD/server.key" -out "$WORLD/server.pem" \
		-CA "$WORLD/ca.pem" -CAkey "$WORLD/ca.key" -addext basicConstraints=CA:FALSE \
		-addext "subjectAltName=${names// /,}" 2>/dev/null
}
