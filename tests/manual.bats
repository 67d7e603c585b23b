#!/usr/bin/env bats
# tools/pages.py says which blocks of a page are run.
# shellcheck disable=SC2016 # backquotes of Markdown
load helpers
load offline

MARKDOWN=("$REPO/README.md" "$REPO"/docs/*.md "$REPO"/examples/*/README.md)
PAGES=("${MARKDOWN[@]}" "$REPO"/docs/*.scd)
MANUAL=$REPO/docs/pinwrap.1.scd

pages() { offline python3 "$REPO/tests/tools/pages.py" "$@"; }

# A new home, and in it the project that the pages speak of.
enter_sample_project() {
	HOME=$(mktemp -d "$T/home.XXXXXX")
	mkdir -p ~/.ssh ~/project/{src,tests/golden}
	cd ~/project || return
	echo key >~/.ssh/id_ed25519
	echo 'int main(void) { return 0; }' >src/main.c
	echo expected >tests/golden/output
	printf 'test:\n\t@test -s src/main.c\n' >Makefile
	git config --global user.name Someone
	git config --global user.email someone@example.org
	git init -q && git add . && git commit -qm Start
	echo TOKEN=secret >.env
}

commands() { pinwrap --help | awk '/^  / { print $1 }'; }

# section NAME: of pinwrap(1), without emphasis.
section() { sed -n "/^# $1\$/,/^# /p" "$MANUAL" | sed -E 's/\*|\+\+$//g; s/\b_|_\b//g'; }

@test "the examples of each page do what it says" {
	local page
	for page in "${PAGES[@]}"; do
		grep -q '^ *```.* test$\|^# EXAMPLES' "$page" || continue
		enter_sample_project
		pages examples "$page"
	done
}

@test "each policy that a page shows is valid" {
	enter_sample_project
	pages policies "${PAGES[@]}"
}

@test "each command line that a page shows has a real command and real flags" {
	pages flags "${PAGES[@]}"
	refused usage diff --help --no-such-flag value
}

# bats test_tags=no-pinwrap
@test "each link leads somewhere, and the README links to each page" {
	local page
	pages links "${MARKDOWN[@]}"
	for page in "$REPO"/docs/*.{md,scd}; do
		grep -qF "(docs/${page##*/})" "$REPO/README.md" || fail "the README leaves out $page"
	done
}

@test "a page that is wrong is found out" {
	printf '%s\n' '# Top' '[a](#top) [b](#bottom) `pinwrap diff --stats`' '```ini' '[limits]' \
		'time = 1' '```' '```console test' '$ echo one' two '```' '```sh test' false true '```' >page.md
	run -1 pages links page.md
	assert_equal "$output" "page.md: #bottom leads nowhere"
	run -1 pages flags page.md
	assert_contains "$output" "has no option --stats"
	echo '`pinwrap --drafts fix claude`' >first.md
	run -1 pages flags first.md
	assert_contains "$output" "has no option --drafts"
	run -1 pages policies page.md
	assert_contains "$output" "line 2: "
	run -1 pages examples page.md
	assert_contains "$output" $'gave status 0 and:\none'
	assert_contains "$output" "gave status 1"
}

@test "pinwrap(1) has just the commands of the table, with their operands" {
	local command
	assert_equal "$(section SYNOPSIS | grep -F '[OPTIONS]' | sort)" \
		"$(for command in $(commands); do pinwrap help "$command" | sed -n 's/^Usage: //p'; done | sort)"
}

@test "pinwrap(1) has just the flags of each command's tables" {
	local command documented built
	assert_contains "$(commands)" run
	for command in $(commands); do
		documented=$(section COMMANDS | awk -v name=" ${command}[ ,]" \
			'/^## / { applies = ($0 " ") ~ name } applies && /^-(., -)?-[a-z]/ && (!last || last ~ /^-/)
			{ last = $0 }')
		built=$(pinwrap help "$command" | grep -oP '^ +\K(-., )?--[a-z-]+( [A-Z]\S*)?')
		assert_equal "$command: $(sort <<<"$documented"$'\n-h, --help' | grep .)" "$command: $(sort <<<"$built")"
	done
}

# bats test_tags=no-pinwrap
@test "pinwrap(1) has just the codes of the table" {
	assert_equal "$(section DIAGNOSTICS | grep -xE '[a-z-]+' | sort)" \
		"$(grep -oP '\[ERROR_\w+\] = "\K[^"]+' "$REPO/base/error.c" | sort)"
}

# bats test_tags=no-pinwrap
@test "pinwrap(1) has each variable that the code asks for by name" {
	local name names
	names=$(grep -rhoP '(getenv|own_directory|own_path)\("\K\w+' "$REPO"/{base,policy,launcher} | sort -u)
	assert_contains "$names" XDG_STATE_HOME
	for name in $names; do
		section ENVIRONMENT | grep -qw "^$name" || fail "ENVIRONMENT leaves out $name"
	done
}

# bats test_tags=no-pinwrap
@test "pinwrap-policy(5) has just the keys of the table, with their choices" {
	local manual
	manual=$(awk '/^# / { keys = $2 == "KEYS" }
		keys && /^## / { section = $2; gsub(/[][]/, "", section) }
		keys && /^\*[a-z-]+\* = / {
			line = section " " substr($1, 2, length($1) - 2)
			for (i = 3; i <= NF; i++) if ($i ~ /^[a-z-]+$/) line = line " " $i
			print line
		}' "$REPO/docs/pinwrap-policy.5.scd")
	assert_equal "$(sort <<<"$manual")" "$(policy-keys | sort)"
}
