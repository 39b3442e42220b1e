   ! What the modules for WRF share. It ends their declarations, and starts their procedures.
   !
   ! The WRF preprocessor drops comments that hold an apostrophe, and knows wrf_error_fatal only at
   ! the start of a line.

   ! The types with bind(c) follow include/pileus member by member.
   integer(c_int), parameter :: pileus_ok = 0, pileus_memory_host = 0
   integer(c_int), parameter :: pileus_hail_on = 1, pileus_hail_off = 2
   integer, parameter :: message_length = 1024, name_length = 24

   type, bind(c) :: pileus_error
      character(kind=c_char) :: message(message_length)
   end type

   type, bind(c) :: pileus_bounds
      integer(c_int) :: i_first, i_last, k_first, k_last, j_first, j_last
   end type

   ! A ptrdiff_t is as wide as an intptr_t, which older compilers know.
   type, bind(c) :: pileus_grid
      integer(c_int) :: nx, ny, nz
      integer(c_intptr_t) :: offset, stride_x, stride_y, stride_z
      integer(c_intptr_t) :: surface_offset, surface_stride_x, surface_stride_y
   end type

   type, bind(c) :: pileus_array
      type(c_ptr) :: name, values
   end type

   type, bind(c) :: pileus_parameter
      type(c_ptr) :: name
      real(c_float) :: value
   end type

   type, bind(c) :: pileus_microphysics_fields
      type(c_ptr) :: arrays
      integer(c_int) :: count, memory
   end type

   type, bind(c) :: pileus_microphysics_settings
      type(c_ptr) :: scheme
      real(c_float) :: dt
      logical(c_bool) :: no_conserve
      integer(c_int) :: hail
      type(c_ptr) :: parameters
      integer(c_int) :: parameter_count
   end type

   interface
      integer(c_int) function pileus_context_for_rank(notice, notice_data, context, error) bind(c)
         import
         type(c_funptr), value :: notice
         type(c_ptr), value :: notice_data
         type(c_ptr), intent(out) :: context
         type(pileus_error), intent(out) :: error
      end function

      type(pileus_grid) function pileus_grid_wrf(memory, tile) bind(c)
         import
         type(pileus_bounds), value :: memory, tile
      end function

      integer(c_int) function pileus_microphysics(context, grid, fields, settings, error) bind(c)
         import
         type(c_ptr), value :: context
         type(pileus_grid), intent(in) :: grid
         type(pileus_microphysics_fields), intent(in) :: fields
         type(pileus_microphysics_settings), intent(in) :: settings
         type(pileus_error), intent(out) :: error
      end function
   end interface

   type :: named_array
      character(name_length) :: name
      type(c_ptr) :: values
   end type

   type :: constant
      character(name_length) :: name
      real(c_float) :: value
   end type

   ! Set before the first step, and shared by all domains and threads.
   type(c_ptr), save :: context = c_null_ptr
   integer(c_int), save :: hail = pileus_hail_off

contains

   ! Once for each domain. A switch of 1 makes the graupel hail.
   subroutine start(hail_switch)
      integer, intent(in) :: hail_switch
      type(pileus_error) :: error

      !$omp critical (pileus_start)
      hail = merge(pileus_hail_on, pileus_hail_off, hail_switch == 1)
      if (.not. c_associated(context)) then
         if (pileus_context_for_rank(c_funloc(log_notice), c_null_ptr, context, error) &
             /= pileus_ok) call stop_wrf(error)
      end if
      !$omp end critical (pileus_start)
   end subroutine start

   ! WRF gives a field that is switched off a single element, so that one must not be passed on.
   type(named_array) function array(name, values, wanted)
      character(*), intent(in) :: name
      real(c_float), target, optional :: values(*)
      logical, intent(in), optional :: wanted

      array = named_array(name, c_null_ptr)
      if (present(values)) array%values = c_loc(values)
      if (present(wanted)) then
         if (.not. wanted) array%values = c_null_ptr
      end if
   end function array

   pure logical function wants_reflectivity(diagflag, do_radar_ref)
      logical, intent(in), optional :: diagflag
      integer, intent(in), optional :: do_radar_ref

      wants_reflectivity = present(diagflag) .and. present(do_radar_ref)
      if (wants_reflectivity) wants_reflectivity = diagflag .and. do_radar_ref == 1
   end function wants_reflectivity

   ! One step of one tile, which gains and loses water as WRF does.
   subroutine advance(memory, tile, dt, arrays, constants)
      type(pileus_bounds), intent(in) :: memory, tile
      real(c_float), intent(in) :: dt
      type(named_array), intent(in) :: arrays(:)
      type(constant), intent(in) :: constants(:)
      character(kind=c_char), target :: names(name_length + 1, 0:size(arrays) + size(constants))
      type(pileus_array), target :: c_arrays(size(arrays))
      type(pileus_parameter), target :: c_constants(size(constants) + 1) ! c_loc needs an element
      type(pileus_microphysics_settings) :: settings
      type(pileus_error) :: error
      integer :: i

      if (.not. c_associated(context)) then
         call wrf_error_fatal('Pileus: '//scheme//' was called before '//initialiser)
      end if
      ! All of such a tile is in the specified boundary zone.
      if (tile%i_last < tile%i_first .or. tile%j_last < tile%j_first) return

      do i = 1, size(arrays)
         c_arrays(i) = pileus_array(c_name(i, arrays(i)%name), arrays(i)%values)
      end do
      do i = 1, size(constants)
         c_constants(i) = pileus_parameter(c_name(size(arrays) + i, constants(i)%name), &
                                           constants(i)%value)
      end do
      settings = pileus_microphysics_settings(c_name(0, scheme), dt, .true._c_bool, hail, &
                                              c_loc(c_constants), size(constants))
      if (pileus_microphysics(context, pileus_grid_wrf(memory, tile), &
                              pileus_microphysics_fields(c_loc(c_arrays), size(arrays), &
                                                         pileus_memory_host), &
                              settings, error) /= pileus_ok) call stop_wrf(error)

   contains

      type(c_ptr) function c_name(place, name)
         integer, intent(in) :: place
         character(*), intent(in) :: name

         names(:len_trim(name) + 1, place) = transfer(trim(name)//c_null_char, [c_null_char])
         c_name = c_loc(names(1, place))
      end function c_name
   end subroutine advance

   subroutine refuse(what)
      character(*), intent(in) :: what

      call wrf_error_fatal('Pileus: '//scheme//' cannot '//what//', or restore the module of WRF')
   end subroutine refuse

   ! WRF-Chem passes the rates that it wants back. Since version 4.3 it says whether it uses them.
   subroutine refuse_wet_scavenging(wetscav_on, has_rates)
      logical, intent(in), optional :: wetscav_on
      logical, intent(in) :: has_rates

      if (present(wetscav_on)) then
         if (wetscav_on) call refuse('give rates for wet scavenging. Set wetscav_onoff = 0')
      else if (has_rates) then
         call refuse('give rates for wet scavenging. Use WRF-Chem 4.3 or later without it')
      end if
   end subroutine refuse_wet_scavenging

   ! Whether they differ by more than rounding.
   pure logical function differ(values, expected)
      real(c_float), intent(in) :: values(:), expected(:)

      differ = .not. all(abs(values - expected) <= 1e-6*expected)
   end function differ

   ! A C string as a line of the log, padded with blanks.
   pure function log_line(message) result(line)
      character(kind=c_char), intent(in) :: message(*)
      character(*), parameter :: label = 'Pileus: '
      character(len(label) + message_length) :: line
      integer :: i

      line = label
      do i = 1, message_length
         if (message(i) == c_null_char) exit
         line(len(label) + i:len(label) + i) = message(i)
      end do
   end function log_line

   ! It has no name in C, so that one WRF can hold all the modules.
   subroutine log_notice(message, notice_data) bind(c, name='')
      character(kind=c_char), intent(in) :: message(*)
      type(c_ptr), value :: notice_data

      call wrf_message(trim(log_line(message)))
   end subroutine log_notice

   subroutine stop_wrf(error)
      type(pileus_error), intent(in) :: error

      call wrf_error_fatal(trim(log_line(error%message)))
   end subroutine stop_wrf
