pileus_python_test(study test_study.py)
pileus_python_test(study_ranks test_study_ranks.py)

# The sanitizers cannot start under its limit on memory.
if(NOT PILEUS_SANITIZE)
  pileus_python_test(dry_run test_dry_run.py)
endif()
