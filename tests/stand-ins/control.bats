#!/usr/bin/env bats
# If no test could pass here, the failures of the others would show nothing.
load ../helpers

@test "a test can pass, and the pinwrap that it finds is the stand-in" {
	assert_equal "$(head -1 "$(command -v pinwrap)")" '#!/bin/sh'
}
