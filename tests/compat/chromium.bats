# Headless Chromium, with its own sandbox, on a local file.
load compare

NESTED=(--set seccomp.nested-sandboxes=yes)

setup() {
	compare_setup
	! is_root || skip "Chromium does not start its sandbox as root"
	cat >page.html <<-'END'
		<meta charset="utf-8">
		<p style="font-family: serif">Serif é</p><p style="font-family: sans-serif">Sans</p>
		<pre id="out"></pre><p style="font-family: Arial">Arial</p>
		<script>out.textContent = "the answer is " + 6 * 7</script>
	END
	cat >browse <<-'END'
		export DBUS_SYSTEM_BUS_ADDRESS=disabled: DBUS_SESSION_BUS_ADDRESS=disabled:
		exec timeout 120 chromium --headless --disable-gpu --disable-quic --no-first-run \
			--disable-background-networking --disable-component-update --disable-sync \
			--user-data-dir="$(mktemp -d -p "$HOME")" \
			--host-resolver-rules='MAP * ^NOTFOUND' "$@" "file://$PWD/page.html"
	END
}

@test "with nested-sandboxes, Chromium runs a page's script and draws the same pixels" {
	same "${NESTED[@]}" <<-'END'
		sh browse --dump-dom
		sh browse --screenshot=page.png >&2
		sha256sum page.png
	END
	assert_contains "$output" "the answer is 42"
}

@test "without nested-sandboxes, Chromium starts only if it gives up its own sandbox" {
	run -0 inside sh browse --no-sandbox --dump-dom
	assert_contains "$output" "the answer is 42"
	run ! inside sh browse --dump-dom
	assert_contains "$output" "sandbox"
	assert_lacks "$output" "the answer is 42"
}
