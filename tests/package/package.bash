# What the files of this suite share. They build the last commit, not the work tree.
# shellcheck disable=SC2154 # bats' run sets output
load ../helpers
load ../debian

clone() { git clone -q "$REPO" "$1"; }

# does_main_job PREFIX: with no other pinwrap in reach, in a project of its own.
does_main_job() {
	PATH=$1/bin:/usr/bin:/bin
	assert_equal "$(command -v pinwrap)" "$1/bin/pinwrap"
	cd "$T/project" || return
	git init -q
	git config --global user.name Someone
	git config --global user.email someone@example.org
	echo secret >.env
	echo 'int main(void) { return 0; }' >main.c
	printf 'test: main\n\t./main && ! cat .env && ! touch .git/hooks/planted\n' >Makefile
	printf '[network]\nallow = api.example.org\n' >"$T/policy.ini"

	run -0 pinwrap doctor
	assert_equal "$(awk '$2 == "network" { print $1 }' <<<"$output")" ok
	run -0 pinwrap run -p "$T/policy.ini" -p secrets make test
	run -0 pinwrap run sh -c 'git add main.c && git commit -m Start'
	assert_equal "$(git log --format='%an: %s')" "Someone: Start"
	run -0 pinwrap run --draft work touch drafted
	[[ ! -e drafted ]]
	run -0 pinwrap apply work
	[[ -e drafted ]]
}

# has_companions PREFIX ZSH-DIRECTORY
has_companions() {
	assert_contains "$(man -M "$1/share/man" 1 pinwrap)" "EXIT STATUS"
	assert_contains "$(man -M "$1/share/man" 5 pinwrap-policy)" "LAYERS"
	ls "$1"/share/{bash-completion/completions/pinwrap,fish/vendor_completions.d/pinwrap.fish} \
		"$1/share/zsh/$2/_pinwrap" "$1/share/pinwrap/apparmor/pinwrap"
}
