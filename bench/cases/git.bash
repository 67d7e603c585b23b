# Starting "true" in a git repository with a hidden .env.
git init -q
echo 'int main(void) { return 0; }' >main.c
git add main.c
git -c user.name=bench -c user.email=bench@example.org commit -qm first
echo TOKEN=secret >.env
[[ $(pinwrap explain .env) == *hidden* ]]

contender pinwrap pinwrap run true
contender bwrap "${MINIMAL_BWRAP[@]}" true
contender firejail "${FIREJAIL[@]}" true
race 400
ratio pinwrap bwrap '<= 1.4'
ratio pinwrap firejail '<= 1/4'
