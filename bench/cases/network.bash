# An allowlist's cost at launch, its throughput beside socat's, and its memory, all on loopback.
# shellcheck source=tests/world.bash
source "$REPO/tests/world.bash"
mkdir "$T/world"
world_start "$T/world"
trap world_stop EXIT
unset https_proxy HTTPS_PROXY

# These connect to nothing, so they need not enter the test network, which would hide a part.
contender allowlist pinwrap run --allow a.test true
contender no-network pinwrap run true
race 200
ratio allowlist no-network '<= 1.4'

# The same sandboxed client reads 1 GiB, through the helper, through socat, and directly.
world_serve 9000 socat -U -b 262144 TCP-LISTEN:9000,fork,reuseaddr /dev/zero
world_serve 9001 socat TCP-LISTEN:9001,fork,reuseaddr "TCP:$PUBLIC:9000"
download() {
	contender "$1" "${WORLD_USER[@]}" env -C "$PWD" pinwrap run "$2" -- \
		socat -u -b 262144 "TCP:a.test:$3,readbytes=$((1 << 30))" /dev/null
}
download helper --allow=a.test:9000 9000
download socat --net=host 9001
download direct --net=host 9000
race 5
ratio socat helper '>= 1'
ratio direct helper

# Each connection holds bytes that nobody reads.
mkfifo "$T/hold"
world_spawn pinwrap run --allow a.test:7 --ro "$FIXTURES" -- \
	python3 "$FIXTURES/crowd.py" a.test 1000 stuff <>"$T/hold" >"$T/count"
run=$!
until read -r working <"$T/count"; do
	kill -0 "$run"
	sleep 0.1
done
helper=$(pgrep -P "$run" -x pinwrap-net)
kilobytes=$(for pid in "$helper" $(pgrep -P "$helper"); do cat "/proc/$pid/status"; done |
	awk '/^VmHWM/ { sum += $2 } END { print sum }')
kill "$run"
wait "$run" || true
figure "connections at once" "$working" "" '>= 1000'
figure "peak memory of the helper's processes with them" "$(calculate "$kilobytes * 1024 / 1e6")" MB '< 30'
