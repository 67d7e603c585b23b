# Starting "true" in an image, of a few hundred entries and of 100,000 more.
# shellcheck source=tests/image.bash
source "$REPO/tests/image.bash"

make_image "$T/bundle/rootfs"
make_image "$T/large"
mkdir "$T"/large/usr/{1..100}
for directory in "$T"/large/usr/[0-9]*; do
	(cd "$directory" && touch {1..1000})
done
sync

contender small pinwrap run --root "$T/bundle/rootfs" --as-root true
contender large pinwrap run --root "$T/large" --as-root true
contender as-self pinwrap run --root "$T/large" true
contender read-only pinwrap run --root "$T/large" --as-root --set system.mode=ro true
contender bwrap "${MINIMAL_BWRAP[@]}" true

# The runtimes get the same namespaces, but a read-only root, and no filter or cgroup.
(cd "$T/bundle" && runc spec --rootless)
jq '.process += {args: ["true"], terminal: false} | .linux.namespaces += [{type: "network"}] |
	.mounts |= map(select(.destination | startswith("/sys") | not))' "$T/bundle/config.json" >"$T/config"
mv "$T/config" "$T/bundle/config.json"
runtimes=()
for runtime in 'crun --cgroup-manager=disabled' runc; do
	read -ra command <<<"$runtime --root $T/state run --bundle $T/bundle bench"
	if "${command[@]}" </dev/null; then
		contender "${command[0]}" "${command[@]}"
		runtimes+=("${command[0]}")
	fi
done

race 200
for name in small large as-self read-only; do
	ratio "$name" bwrap '<= 1.8'
done
for name in "${runtimes[@]}"; do
	ratio "$name" bwrap
done
