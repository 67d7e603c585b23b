#!/usr/bin/env bats
# Which changes diff shows and apply applies.
# shellcheck disable=SC2016,SC2154 # scripts for the sandbox; bats' run sets stderr
load draft-helpers

names() { pinwrap diff --name-status fix "$@" 2>/dev/null | xargs; }

# Three edits and a build.
make_session() {
	git init -q
	mkdir src docs
	printf '%s\n' build/ '*.o' >.gitignore
	echo one | tee src/a.c src/b.c docs/guide >src/vendored.o
	git add -f .
	edit 'echo two | tee src/a.c docs/guide >src/new.c
		mkdir -p build/deep src/objects; touch build/{1..5} build/deep/x src/a.o src/objects/b.o'
}

# converse: the steps of converse.py, for "apply --interactive".
converse() { { echo 'line PAGER= pinwrap apply -i fix; echo "status $?"' && cat; } | python3 "$REPO/tests/tools/converse.py"; }

@test "paths, --exclude and --no-ignored each narrow the changes, and go together" {
	make_session
	assert_equal "$(names --no-ignored)" 'M docs/guide M src/a.c A src/new.c'
	assert_equal "$(names docs src/a.c)" 'M docs/guide M src/a.c'
	assert_equal "$(names --exclude build/ --exclude '*.[co]')" 'M docs/guide'
	assert_equal "$(names src --no-ignored --exclude new.c)" 'M src/a.c'
	assert_equal "$(names src/b.c)" ''
}

@test "without a selection all is shown and applied, and both say how much git ignores" {
	make_session
	run -0 --separate-stderr pinwrap diff --name-status fix
	assert_equal "${#lines[@]}" 11
	assert_contains "$stderr" 'git ignores 8 of these 11 files; --no-ignored'
	assert_equal "$(pinwrap diff --json fix | jq -c '[.ignored, .unselected]')" '[8,0]'
	run -0 pinwrap apply fix
	assert_contains "$output" 'git ignores 8 of these 11 files'
	[[ -e build/deep/x && ! -e $DRAFTS/fix ]]
}

@test "what is not applied stays in the draft, which goes on working" {
	make_session
	run -0 pinwrap apply fix --no-ignored
	assert_contains "$output" 'draft fix is kept, with 8 more changes'
	assert_equal "$(git status --porcelain --ignored | grep -v '^A ' | xargs)" 'AM docs/guide AM src/a.c ?? src/new.c'
	[[ ! -e src/objects ]]
	assert_equal "$(edit 'echo three >>src/a.c; cat src/a.c; ls build/deep')" $'two\nthree\nx'
	assert_equal "$(names --no-ignored)" 'M src/a.c'
	pinwrap apply fix
	assert_equal "$(cat src/a.c; ls src/objects)" $'two\nthree\nb.o'
	[[ ! -e $DRAFTS/fix ]]
}

@test "a digest holds for its selection alone, whatever happens to the rest" {
	make_session
	digest=$(pinwrap diff --digest fix --no-ignored)
	unapplied digest-mismatch --digest "$digest"
	unapplied digest-mismatch --digest "$digest" --no-ignored src
	edit 'touch build/more'
	pinwrap apply fix --digest "$digest" --no-ignored
}

@test "on a terminal, the last line is the command for that very selection" {
	make_session
	edit 'touch -- "-odd name"'
	shown=$(PAGER='' script -qec "pinwrap diff fix --exclude '*.o' -- src '-odd name'" /dev/null)
	bash -ec "$(grep -o 'pinwrap apply .*[0-9a-f]' <<<"$shown")"
	assert_equal "$(cat src/new.c docs/guide; echo -* src/*)" $'two\none\n-odd name src/a.c src/b.c src/new.c src/vendored.o'
}

@test "a draft can't hide a file by its own ignore rules, nor an edit of a tracked one" {
	make_session
	edit 'echo evil >>.gitignore; echo "*" >docs/.gitignore; echo secret >>.git/info/exclude || true
		touch evil secret docs/more; echo two >src/vendored.o'
	assert_equal "$(names --no-ignored --exclude '*.c' --exclude guide)" \
		'M .gitignore A docs/.gitignore A docs/more A evil A secret M src/vendored.o'
}

@test "--no-ignored is refused if a file of rules is too large to read" {
	make_session
	for file in .gitignore .git/info/exclude; do
		truncate -s 16M "$file"
		assert_equal "$(names --no-ignored)" 'M docs/guide M src/a.c A src/new.c'
		echo >>"$file"
		unapplied draft-refused --no-ignored
		assert_contains "$output" "$file is over 16 MiB"
		assert_equal "$(names docs)" 'M docs/guide'
		truncate -s 16M "$file"
	done
}

@test "--no-ignored is refused if the index or a setting can't be read" {
	make_session
	cp .git/index .git/config "$T"
	for size in 0 100; do
		truncate -s "$size" .git/index
		unapplied draft-refused --no-ignored
		assert_contains "$output" "the index in $PWD/.git can't be read"
		cp "$T/index" .git
	done
	git update-index --split-index
	cp .git/index "$T/split"
	size=$(grep -abo link .git/index | cut -d : -f 1)
	for size in $((size + 10)) "$size"; do
		truncate -s "$size" .git/index
		unapplied draft-refused --no-ignored
	done
	cp "$T/split" .git/index
	assert_equal "$(names --no-ignored)" 'M docs/guide M src/a.c A src/new.c'
	truncate -s 100 .git/sharedindex.*
	unapplied draft-refused --no-ignored
	cp "$T/index" .git
	assert_equal "$(names --no-ignored)" 'M docs/guide M src/a.c A src/new.c'
	truncate -s 17M .git/config
	unapplied draft-refused --no-ignored
	assert_contains "$output" '.git/config is too large'
	{ printf '[include]\npath = config\npath = config\n[a]\n' && seq -f 'b%g' 100000; } >.git/config
	unapplied draft-refused --no-ignored
	assert_contains "$output" 'more than 1000 files or 64 MiB'
	cp "$T/config" .git
	assert_equal "$(names --no-ignored)" 'M docs/guide M src/a.c A src/new.c'
}

@test "without all of the rules nothing is called ignored, and a warning says why" {
	make_session
	echo '*.c' >.git/info/exclude
	echo '!new.c' >.gitignore
	truncate -s 17M .gitignore
	run -0 --separate-stderr pinwrap diff --json fix
	assert_equal "$(jq .ignored <<<"$output")" 0
	assert_contains "$stderr" "warning: can't tell what git ignores"
}

@test "core.excludesFile counts from an included file, a worktree's and the environment, as for git" {
	git init -q
	edit 'touch included worktree variable'
	for name in included worktree variable; do echo "$name" >"$T/$name"; done
	git config -f .git/more core.excludesFile "$T/included"
	git config -f .git/config.worktree core.excludesFile "$T/worktree"
	git config include.path more
	assert_equal "$(git check-ignore included worktree) $(names --no-ignored)" 'included A variable A worktree'
	git config extensions.worktreeConfig true
	assert_equal "$(git check-ignore included worktree) $(names --no-ignored)" 'worktree A included A variable'
	export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.excludesFile GIT_CONFIG_VALUE_0=$T/variable
	assert_equal "$(git check-ignore variable worktree) $(names --no-ignored)" 'variable A included A worktree'
}

@test "the rules are those of the user, of a repository above, and of a nested one" {
	mkdir -p "$HOME/.config/git" part/nested
	echo '*.user' >"$HOME/.config/git/ignore"
	git init -q
	git init -q part/nested
	echo '*.top' >.gitignore
	echo '*.nested' >part/nested/.gitignore
	cd part
	edit 'touch {.,nested}/a.{user,top,nested}'
	assert_equal "$(names --no-ignored)" 'A a.nested A nested/a.top'
}

@test "a directory is removed only with all in it, and made only for what is selected" {
	mkdir -p old/sub
	touch old/a old/sub/b becomes-directory
	edit 'rm -r old becomes-directory; mkdir -p becomes-directory new/x; touch becomes-directory/{in,out} new/x/{in,out}'
	pinwrap apply fix old/sub new/x/in becomes-directory/in
	assert_equal "$(find . -mindepth 1 | sort | xargs)" './becomes-directory ./becomes-directory/in ./new ./new/x ./new/x/in ./old ./old/a'
	pinwrap apply fix old/a new becomes-directory
	assert_equal "$(names)" 'D old/'
	pinwrap apply fix
	[[ ! -e old ]]
}

@test "a conflict, a link or a huge file that is left out is in nobody's way" {
	echo one >both
	edit 'echo draft | tee both >fine; ln -s /etc link; truncate -s 1T huge'
	echo host >both
	unapplied draft-conflict --exclude huge --exclude link
	pinwrap apply fix fine
	assert_equal "$(cat both fine)" $'host\ndraft'
}

@test "a path counts from the current directory in the workspace, and from its top elsewhere" {
	make_session
	assert_equal "$(cd src && names a.c ../docs)" 'M docs/guide M src/a.c'
	assert_equal "$(cd docs && names .)" 'M docs/guide'
	assert_equal "$(cd / && names docs/ "$T/project/src/a.c")" 'M docs/guide M src/a.c'
}

@test "a path that nothing has, one outside and a bad pattern are refused" {
	make_session
	unapplied draft-refused src/a.c src/typo
	unapplied draft-refused '*.c'
	assert_contains "$output" 'only --exclude takes a pattern'
	unapplied path-outside-workspace ..
	unapplied usage ''
	unapplied usage --exclude '!a'
}

@test "--interactive shows each change, and applies those that are taken" {
	make_session
	edit 'rm -r build src/*.o src/objects; printf "\033[2J" >>src/new.c'
	shown=$(converse <<-'END'
		see +two
		see (1/4) Apply M docs/guide
		line what
		see leave it in the draft
		line n
		see Apply M src/a.c
		line y
		see Apply A src/new.c
		line Yes
		see Apply D src/vendored.o
		line d
		see status 0
	END
	)
	assert_contains "$shown" '\x1b[2J'
	assert_equal "$(names)" 'M docs/guide D src/vendored.o'
	assert_equal "$(<src/a.c)" two
}

@test "--interactive shows what goes with a directory that becomes a file" {
	mkdir dir
	echo precious >dir/file
	edit 'rm -r dir; touch dir'
	shown=$(converse <<-'END'
		see -precious
		see (1/2) Apply T dir
		line a
		see status 0
	END
	)
	[[ $shown != *'empty directory'* && -f dir ]]
}

@test "--interactive applies nothing after q, passes over conflicts, and needs a terminal" {
	echo one | tee a b c >d
	edit 'echo draft | tee a b >c; rm d; mkdir d; touch d/inner'
	echo host >b
	unapplied usage --interactive
	converse <<-'END'
		see Apply M a
		line y
		see conflict: b
		see Apply M c
		line q
		see status 1
	END
	assert_equal "$(cat a b c | xargs)" 'one host one'
	converse <<-'END'
		see Apply M a
		line y
		see Apply M c
		line y
		see Apply T d/
		line n
		see status 0
	END
	assert_equal "$(cat a b c d | xargs)" 'draft host draft one'
}
