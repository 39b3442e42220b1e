target_sources(pileus_app PRIVATE
  classic_length.c console.c lines.c netcdf_output.c netcdf_path.c netcdf_seal.c numbers.c outputs.c
  pending_file.c report_file.c shared_file.c wrf_copy.c wrf_field.c wrf_file.c wrf_open.c
  wrf_read.c wrf_results.c wrf_sample.c wrf_subset.c wrf_theta.c wrf_units.c wrf_water.c
  wrf_write.c
)
