pileus_test(patch LINK pileus_process RANKS 3)
