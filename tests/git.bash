# For the tests of git. Each starts in a repository with one commit.

make_repository() {
	git init -q -b main "$1"
	mkdir "$1/src"
	echo one >"$1/src/file"
	git -C "$1" add -A
	git -C "$1" commit -qm first
}

setup() {
	common_setup
	printf '[user]\n\tname = "Test \\"T\\" User" ; who\n\temail = test@example.org\n[credential]\n\thelper = store\n[protocol "file"]\n\tallow = always\n' \
		>"$HOME/.gitconfig"
	make_repository .
}

with_submodule() {
	make_repository "$T/library"
	git submodule add -q "$T/library" libs/one
	git commit -qm submodule
}

with_origin() {
	git init -q --bare -b main "$T/origin.git"
	git remote add origin "$T/origin.git"
	git push -q origin main
}

# paste_commands TEXT: runs the commands that pinwrap printed there, of which there must be some.
paste_commands() {
	local commands
	commands=$(grep '^  git ' <<<"$1") || fail "no command in: $1" || return
	bash -ec "$commands"
}
