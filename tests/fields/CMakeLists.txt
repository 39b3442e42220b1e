pileus_test(patch LINK pileus_app RANKS 3)
