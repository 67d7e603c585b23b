# Starting "true" in an empty workspace.
contender pinwrap pinwrap run true
contender bwrap "${MINIMAL_BWRAP[@]}" true
contender firejail firejail --quiet --noprofile --net=none --private --seccomp true
race 200
ratio pinwrap bwrap '<= 1.6'
ratio pinwrap firejail '<= 1/3'
