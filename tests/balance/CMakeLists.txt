pileus_test(balancer LINK pileus_app LEAKS)
pileus_test(balancing LINK program_support)
