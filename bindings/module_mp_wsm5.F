! WSM5 from Pileus, for WRF 4.2.2 to 4.7. This file replaces phys/module_mp_wsm5.F, and WRF is
! then linked with -lpileus. PILEUS_DEVICE picks the device: cpu (the default), gpu or auto.
!
! The WRF preprocessor drops comments that hold an apostrophe, and knows wrf_error_fatal only at
! the start of a line. Its build goes on after an error, so the module is left out as well.
#if (defined(RWORDSIZE) && RWORDSIZE != 4) || defined(DOUBLE_PRECISION)
#error "Pileus computes WSM5 in single precision, and this WRF is configured for double. Configure it without -r8, or restore its own phys/module_mp_wsm5.F."
#else

! The part of the C interface that WRF needs. The types follow include/pileus member by member.
module pileus_for_wrf
   use, intrinsic :: iso_c_binding
   implicit none

   integer(c_int), parameter :: pileus_ok = 0, pileus_memory_host = 0
   integer, parameter :: pileus_message_length = 1024

   type, bind(c) :: pileus_error
      character(kind=c_char) :: message(pileus_message_length)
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

   type, bind(c) :: pileus_wsm5_fields
      integer(c_int) :: memory = pileus_memory_host
      type(c_ptr) :: theta, qv, qc, qr, qi, qs
      type(c_ptr) :: density, pressure, exner, thickness
      type(c_ptr) :: precipitation = c_null_ptr, snowfall = c_null_ptr
      type(c_ptr) :: step_precipitation = c_null_ptr, step_snowfall = c_null_ptr
      type(c_ptr) :: frozen_fraction = c_null_ptr, reflectivity = c_null_ptr
      type(c_ptr) :: cloud_radius = c_null_ptr, ice_radius = c_null_ptr, snow_radius = c_null_ptr
   end type

   type, bind(c) :: pileus_wsm5_constants
      real(c_float) :: gas_ratio, r_vapour, cp_dry, cp_vapour, c_liquid, c_ice, t_melt, e_triple
      real(c_float) :: l_vaporisation, l_sublimation, l_fusion
      real(c_float) :: rho_reference, rho_water, rho_snow, q_tiny
   end type

   type, bind(c) :: pileus_wsm5_settings
      real(c_float) :: dt
      logical(c_bool) :: conserve = .false.
      type(pileus_wsm5_constants) :: constants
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

      integer(c_int) function pileus_wsm5(context, grid, fields, settings, error) bind(c)
         import
         type(c_ptr), value :: context
         type(pileus_grid), intent(in) :: grid
         type(pileus_wsm5_fields), intent(in) :: fields
         type(pileus_wsm5_settings), intent(in) :: settings
         type(pileus_error), intent(out) :: error
      end function
   end interface
end module pileus_for_wrf

module module_mp_wsm5
   use pileus_for_wrf
   implicit none
   private
   public :: wsm5init, wsm5

   ! Set before the first step, and shared by all domains and threads.
   type(c_ptr), save :: context = c_null_ptr
   real(c_float), save :: snow_density

contains

   ! Once for each domain. Every step passes all but the density of snow again.
   subroutine wsm5init(den0, denr, dens, cl, cpv, allowed_to_read)
      real(c_float), intent(in) :: den0, denr, dens, cl, cpv
      logical, intent(in) :: allowed_to_read
      type(pileus_error) :: error

      !$omp critical (pileus_start)
      snow_density = dens
      if (.not. c_associated(context)) then
         if (pileus_context_for_rank(c_funloc(log_notice), c_null_ptr, context, error) &
             /= pileus_ok) call stop_wrf(error)
      end if
      !$omp end critical (pileus_start)
   end subroutine wsm5init

   ! One step of one tile. The scheme has no use for g, rd, ep1 or the bounds of the domain.
   subroutine wsm5(th, q, qc, qr, qi, qs, den, pii, p, delz, delt, g, cpd, cpv, rd, rv, t0c, &
                   ep1, ep2, qmin, xls, xlv0, xlf0, den0, denr, cliq, cice, psat, &
                   rain, rainncv, snow, snowncv, sr, refl_10cm, diagflag, do_radar_ref, &
                   has_reqc, has_reqi, has_reqs, re_cloud, re_ice, re_snow, &
                   ids, ide, jds, jde, kds, kde, ims, ime, jms, jme, kms, kme, &
                   its, ite, jts, jte, kts, kte)
      integer, intent(in) :: ids, ide, jds, jde, kds, kde, ims, ime, jms, jme, kms, kme
      integer, intent(in) :: its, ite, jts, jte, kts, kte
      real(c_float), dimension(ims:ime, kms:kme, jms:jme), target, intent(inout) :: &
         th, q, qc, qr, qi, qs
      real(c_float), dimension(ims:ime, kms:kme, jms:jme), target, intent(in) :: den, pii, p, delz
      real(c_float), intent(in) :: delt, g, cpd, cpv, rd, rv, t0c, ep1, ep2, qmin
      real(c_float), intent(in) :: xls, xlv0, xlf0, den0, denr, cliq, cice, psat
      real(c_float), dimension(ims:ime, jms:jme), target, intent(inout) :: rain, rainncv
      real(c_float), dimension(ims:ime, jms:jme), target, intent(inout), optional :: &
         snow, snowncv, sr
      real(c_float), dimension(ims:ime, kms:kme, jms:jme), target, intent(inout), optional :: &
         refl_10cm, re_cloud, re_ice, re_snow
      logical, intent(in), optional :: diagflag
      integer, intent(in), optional :: do_radar_ref, has_reqc, has_reqi, has_reqs
      type(pileus_wsm5_fields) :: fields

      if (ite < its .or. jte < jts) return ! all of the tile is in the specified boundary zone

      fields = pileus_wsm5_fields(theta=c_loc(th), qv=c_loc(q), qc=c_loc(qc), qr=c_loc(qr), &
                                  qi=c_loc(qi), qs=c_loc(qs), density=c_loc(den), &
                                  pressure=c_loc(p), exner=c_loc(pii), thickness=c_loc(delz), &
                                  precipitation=c_loc(rain), step_precipitation=c_loc(rainncv))
      if (present(snow)) fields%snowfall = c_loc(snow)
      if (present(snowncv)) fields%step_snowfall = c_loc(snowncv)
      if (present(sr)) fields%frozen_fraction = c_loc(sr)

      ! WRF gives a field that is switched off a single element, so it must not be touched.
      if (present(refl_10cm) .and. present(diagflag) .and. present(do_radar_ref)) then
         if (diagflag .and. do_radar_ref == 1) fields%reflectivity = c_loc(refl_10cm)
      end if
      if (present(re_cloud) .and. is_on(has_reqc)) fields%cloud_radius = c_loc(re_cloud)
      if (present(re_ice) .and. is_on(has_reqi)) fields%ice_radius = c_loc(re_ice)
      if (present(re_snow) .and. is_on(has_reqs)) fields%snow_radius = c_loc(re_snow)

      call advance(pileus_grid_wrf(pileus_bounds(ims, ime, kms, kme, jms, jme), &
                                   pileus_bounds(its, ite, kts, kte, jts, jte)), fields, delt, &
                   pileus_wsm5_constants(gas_ratio=ep2, r_vapour=rv, cp_dry=cpd, cp_vapour=cpv, &
                                         c_liquid=cliq, c_ice=cice, t_melt=t0c, e_triple=psat, &
                                         l_vaporisation=xlv0, l_sublimation=xls, l_fusion=xlf0, &
                                         rho_reference=den0, rho_water=denr, &
                                         rho_snow=snow_density, q_tiny=qmin))
   end subroutine wsm5

   subroutine advance(grid, fields, dt, constants)
      type(pileus_grid), intent(in) :: grid
      type(pileus_wsm5_fields), intent(in) :: fields
      real(c_float), intent(in) :: dt
      type(pileus_wsm5_constants), intent(in) :: constants
      type(pileus_error) :: error

      if (.not. c_associated(context)) then
         call wrf_error_fatal('Pileus: wsm5 was called before wsm5init')
      end if
      if (pileus_wsm5(context, grid, fields, pileus_wsm5_settings(dt=dt, constants=constants), &
                      error) /= pileus_ok) call stop_wrf(error)
   end subroutine advance

   pure logical function is_on(flag)
      integer, intent(in), optional :: flag

      is_on = .false.
      if (present(flag)) is_on = flag /= 0
   end function is_on

   ! A C string as a line of the log, padded with blanks.
   pure function log_line(message) result(line)
      character(kind=c_char), intent(in) :: message(*)
      character(*), parameter :: label = 'Pileus: '
      character(len(label) + pileus_message_length) :: line
      integer :: i

      line = label
      do i = 1, pileus_message_length
         if (message(i) == c_null_char) exit
         line(len(label) + i:len(label) + i) = message(i)
      end do
   end function log_line

   subroutine log_notice(message, notice_data) bind(c, name='pileus_for_wrf_log_notice')
      character(kind=c_char), intent(in) :: message(*)
      type(c_ptr), value :: notice_data

      call wrf_message(trim(log_line(message)))
   end subroutine log_notice

   subroutine stop_wrf(error)
      type(pileus_error), intent(in) :: error

      call wrf_error_fatal(trim(log_line(error%message)))
   end subroutine stop_wrf
end module module_mp_wsm5
#endif
