"""A misspelt name must not turn a test program into one that tests less and passes."""

import os
import sys

from tests.support.scratch import SOURCE, InScratchFolder, main


class CaseNames(InScratchFolder):
    def test_a_program_in_c_refuses_a_misspelt_name(self):
        program, right = os.environ["PROGRAM"], "the_cosine_is_accurate_and_even"
        self.assertEqual(self.start(program, right).stdout.count("...passed"), 1)
        for names in (["the_cosine"], [right, "the_cosine"], ["the_cosine", right], [""]):
            result = self.start(program, *names, status=1)
            self.assertRegex(result.stderr, rf"no case named '(the_cosine)?'(?s:.*){right}")

    def test_a_script_refuses_a_misspelt_name(self):
        right = "CaseNames.test_every_script_ends_in_the_same_way"
        self.start(sys.executable, __file__, right)
        for names in (["CaseName"], [right, right + "s"], ["-k", "absent"], ["InScratchFolder"]):
            self.start(sys.executable, __file__, *names, status=1)

    def test_every_script_ends_in_the_same_way(self):
        # Those of pytest have functions and not methods, and it fails if it finds none.
        scripts = [s for s in SOURCE.glob("tests/**/*.py") if "    def test_" in s.read_text()]
        self.assertGreater(len(scripts), 1)
        for script in scripts:
            self.assertTrue(script.read_text().endswith("\n    main()\n"), script)


if __name__ == "__main__":
    main()
