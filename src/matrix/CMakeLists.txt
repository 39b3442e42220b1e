target_sources(pileus_app PRIVATE
  boeing.c entries.c fortran.c market.c matrix.c matrix_file.c team_input.c
)
