pileus_test(thread_level LINK pileus_app)
