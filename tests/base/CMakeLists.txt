pileus_test(math LEAKS)
