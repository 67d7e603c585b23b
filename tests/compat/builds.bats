# Real builds give the same bytes and the same test results.
load compare

@test "Debian's source of gzip configures, builds and passes its tests as it does outside" {
	tar -xf "$BUILD"/compat/gzip_*.orig.tar.?z --strip-components 1 ||
		fail "the source package is missing; ./dev test compat fetches it"
	same <<-'END'
		{ ./configure && make -j 2 && make -j 2 check; } >&2
		cat lib/config.h
		sha256sum gzip
		grep '^:test-result:' tests/*.trs
	END
	assert_contains "$output" ":test-result: PASS"
}

@test "cargo builds and tests a crate with a dependency and a build script, offline" {
	mkdir src .cargo
	cat >Cargo.toml <<-'END'
		package = { name = "answer", version = "1.0.0", edition = "2021" }
		dependencies = { itoa = "1" }
	END
	cat >.cargo/config.toml <<-'END'
		source.crates-io.replace-with = "debian"
		source.debian.directory = "/usr/share/cargo/registry"
	END
	echo 'fn main() { println!("cargo:rustc-env=HALF=21"); }' >build.rs
	cat >src/main.rs <<-'END'
		fn answer() -> String {
		    itoa::Buffer::new().format(env!("HALF").parse::<u8>().unwrap() * 2).into()
		}
		fn main() { println!("the answer is {}", answer()); }
		#[test]
		fn is_right() { assert_eq!(answer(), "42"); }
	END
	same <<-'END'
		cargo run --offline
		cargo test --offline | grep '^test [^r]'
		sha256sum target/debug/answer
	END
	assert_contains "$output" $'the answer is 42\ntest is_right ... ok'
}

# plugin NAME: at the newest version in Debian's repository.
plugin() {
	local versions=/usr/share/maven-repo/org/apache/maven/plugins/maven-$1-plugin
	printf '<plugin><artifactId>maven-%s-plugin</artifactId><version>%s</version></plugin>\n' "$1" \
		"$(find "$versions" -mindepth 1 -maxdepth 1 -name '[0-9]*' -printf '%f\n' | sort -V | tail -n 1)"
}

@test "maven compiles, tests and packages a project, offline" {
	mkdir -p src/{main,test}/java
	cat >pom.xml <<-END
		<project>
		<modelVersion>4.0.0</modelVersion>
		<groupId>example</groupId><artifactId>answer</artifactId><version>1</version>
		<properties>
		<maven.compiler.source>11</maven.compiler.source>
		<maven.compiler.target>11</maven.compiler.target>
		<project.build.outputTimestamp>2020-01-01T00:00:00Z</project.build.outputTimestamp>
		</properties>
		<dependencies><dependency>
		<groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version><scope>test</scope>
		</dependency></dependencies>
		<build><plugins>$(for name in resources compiler surefire jar; do plugin "$name"; done)</plugins></build>
		</project>
	END
	echo 'public class Answer { static int get() { return 42; } }' >src/main/java/Answer.java
	cat >src/test/java/AnswerTest.java <<-'END'
		public class AnswerTest {
		    @org.junit.Test public void isRight() { org.junit.Assert.assertEquals(42, Answer.get()); }
		}
	END
	same <<-'END'
		mvn --batch-mode --offline -Dmaven.repo.local=/usr/share/maven-repo package |
			sed -E 's/(Time elapsed|Total time|Finished at):.*//'
		sha256sum target/answer-1.jar
	END
	assert_contains "$output" "Tests run: 1, Failures: 0, Errors: 0"
}
