/* make install, the man pages and the completions. scripts/check-packages builds the packages. */
#include "harness/shell.h"
#include "harness/world.h"

SUITE(install);

Test(install, what_is_installed_runs_and_uninstalls_whole)
{
	/* -o: use the build as it is. */
	world_export("MAKE", "make -s -o all PREFIX=/opt/f");
	prints("$MAKE -C $SOURCE DESTDIR=\"$PWD/a b\" install; 'a b/opt/f/bin/fortify' exec echo ran\n"
	       "find 'a b' -type f ! -path '*/doc/*' -printf '%f\\n' | sort | xargs\n"
	       "$MAKE -C $SOURCE DESTDIR=\"$PWD/a b\" uninstall; find 'a b' ! -type d",
	       "ran\n_fortify apparmor fortify fortify fortify-profile.5 fortify.1 fortify.fish");
}

Test(install, an_upgrade_leaves_no_page_of_the_last_release)
{
	succeeds("mkdir -p share/doc/fortify; touch share/doc/fortify/guide-ci.md\n"
		 "make -s -o all -C $SOURCE PREFIX=$PWD install");
	prints("cd share/doc/fortify; ls *ci.md", "ci.md");
}

/* Under PREFIX=~/.local, the states and stages lie beside an installed file. */
Test(install, uninstalling_leaves_what_fortify_has_stored)
{
	prints("mkdir -p share/fortify/state/notes/home/empty\n"
	       "for goal in install uninstall; do make -s -o all -C $SOURCE PREFIX=$PWD $goal; done\n"
	       "find share/fortify -empty",
	       "share/fortify/state/notes/home/empty");
}

Test(install, the_version_comes_from_git_or_from_its_archive)
{
	prints("mkdir scripts unpacked; cp $SOURCE/.gitattributes .; sed \"s/^commit='.*/commit='\\$Format:%h %D,\\$'/\" $SOURCE/scripts/version >scripts/version\n"
	       "release=$(sh scripts/version); git init -q; git add .; git -c user.name=A -c user.email=a@example.org commit -qm first\n"
	       "both() { git archive HEAD | tar x -C unpacked; sh scripts/version; sh unpacked/scripts/version; }\n"
	       "both | grep -cx \"$release+g$(git rev-parse --short HEAD)\"; git tag v$release; both | grep -cx $release",
	       "2\n2");
}

Test(install, the_man_pages_are_sound_and_have_the_options)
{
	prints("cd $SOURCE/build/share/man; mandoc -T lint -W warning */* $SOURCE/man/fsu.8\n"
	       "mandoc -T ascii -O width=200 */* | sed 's/.\\x08//g' | grep -cE -- '--allow-host HOST|\"allow-host\": \\[\"HOST|fortify grant NAME'",
	       "3");
}

static void completes(const char *line, const char *expected)
{
	world_export("LINE", line);
	prints("source <(fortify completions bash); read -ra COMP_WORDS <<<\"$LINE\"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))\n"
	       "_fortify fortify \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"; echo \"${COMPREPLY[@]}\"",
	       expected);
	prints("fish --no-config -c 'set fish_complete_path; fortify completions fish | source; complete -C \"$LINE\"' | cut -f1",
	       expected);
	prints("mkdir -p functions; fortify completions zsh >functions/_fortify\n"
	       "zsh -f -c 'zmodload zsh/zpty; zpty shell zsh -f\n"
	       "zpty -w shell \"fpath[1,0]=functions; autoload compinit; compinit -uD; fortify_line() { print -r -- \\$@[-1] >line }; echo RE\\\"\\\"ADY\"\n"
	       "zpty -r shell seen \"*READY*\"; zpty -w shell \"$LINE\"$'\\''\\t\\C-a'\\''\"fortify_line \"; zpty -w shell exit; zpty -r shell >/dev/null'; cat line",
	       expected);
}

Test(install, three_shells_complete_commands_options_and_values)
{
	world_need_root();
	succeeds(START_WORK(""));
	completes("fortify doct", "doctor");
	completes("fortify exec --allow-hos", "--allow-host");
	completes("fortify exec --method syst", "systemd");
	completes("fortify exec -p brow", "browser");
	completes("fortify enter wor", "work");
}
