#!/usr/bin/env bats
# Random file operations, once in a draft and once on a plain copy. DRAFT_SEEDS sets how many.
load draft-helpers

# What a patch can express: files and links, and of a mode only the owner's right to execute.
as_git_sees() {
	(
		cd "$1" || exit
		find . -type l -printf '%p -> %l\n' -o -type f -perm -100 -print | LC_ALL=C sort
		find . -type f -print0 | LC_ALL=C sort -z | xargs -0r sha256sum
	)
}

try_seed() {
	mkdir "$T/$1" "$T/$1/real"
	cd "$T/$1/real" || return
	scramble "$1" 80
	cp -a . ../copy
	cp -a . ../patched
	for round in 1 2; do
		(cd ../copy && scramble "$1$round" 25)
		pinwrap run --draft fix --ro "$BUILD/tests/scramble:/scramble" /scramble "$1$round" 25
	done
	pinwrap diff fix >../patch
	# A patch doesn't remove empty directories, and one may be in a new file's way.
	find ../patched -mindepth 1 -type d -empty -delete
	git -C ../patched apply --allow-empty --whitespace=nowarn ../patch
	assert_equal "$(as_git_sees ../patched)" "$(as_git_sees ../copy)"
	pinwrap apply fix --allow-links --digest "$(pinwrap diff --digest fix)"
	assert_equal "$(snapshot)" "$(snapshot ../copy)"
}

@test "apply, and git apply of the patch, give the tree that the same operations give on a copy" {
	for ((seed = 1; seed <= ${DRAFT_SEEDS:-25}; seed++)); do
		echo "seed $seed"
		try_seed "$seed"
	done
	cat "$T"/*/patch >"$T/all"
	for kind in '^new file' '^deleted file' '^old mode' ' 120000$' '^GIT binary' '^# '; do
		grep -aq "$kind" "$T/all"
	done
}

@test "with edits on both sides, applying in parts equals applying at once, and no edit is lost" {
	python3 "$REPO/tests/tools/draft-parts.py" "$T/parts" "${DRAFT_FIRST_SEED:-1}" "${DRAFT_SEEDS:-20}"
}

@test "what counts as ignored is what git ignores" {
	python3 "$REPO/tests/tools/draft-ignores.py" "$T/ignores" "${DRAFT_FIRST_SEED:-1}" "${DRAFT_SEEDS:-40}"
}
