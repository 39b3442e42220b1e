! Calls module_mp_wsm5 as WRF does: by keyword, from an OpenMP loop over tiles, on (i, k, j) arrays
! with halos and a spare level. It advances state.bin in place; test_wrf.c describes that file.
!
! usage: wrf_stand_in [all | switched_off | required_only | no_init]
program wrf_stand_in
   use, intrinsic :: iso_fortran_env, only: int32
   use module_mp_wsm5
   implicit none

   integer, parameter :: theta = 1, qv = 2, qc = 3, qr = 4, qi = 5, qs = 6, refl = 7, re_cloud = 8, &
                         re_ice = 9, re_snow = 10, rho = 11, p = 12, pii = 13, dz8w = 14
   integer, parameter :: rainnc = 1, snownc = 2, rainncv = 3, snowncv = 4, sr = 5
   integer, parameter :: halo = 5, ips = 12, jps = -3, tiles_x = 2, tiles_y = 3
   real, parameter :: untouched = -huge(1.0)

   real, allocatable :: cells(:, :, :, :), surface(:, :, :)
   real :: dt, ep_2, r_v, cp, cpv, cliq, cice, svpt0, psat, xlv, xls, xlf
   real :: rhoair0, rhowater, rhosnow, epsilon
   integer(int32) :: nx, ny, nz, steps
   integer :: ipe, jpe, ims, ime, jms, jme, step, tile
   character(16) :: mode

   call get_command_argument(1, mode)
   call exchange_state(reading=.true.)
   if (mode /= 'no_init') then
      call wsm5init(rhoair0, rhowater, rhosnow, cliq, cpv, .true.)
      call wsm5init(rhoair0, rhowater, rhosnow, cliq, cpv, .false.) ! as for a nest
   end if
   do step = 1, steps
      !$omp parallel do num_threads(3)
      do tile = 0, tiles_x*tiles_y - 1
         call advance_tile(ips + nx*mod(tile, tiles_x)/tiles_x, &
                           ips + nx*(mod(tile, tiles_x) + 1)/tiles_x - 1, &
                           jps + ny*(tile/tiles_x)/tiles_y, &
                           jps + ny*(tile/tiles_x + 1)/tiles_y - 1)
      end do
      call advance_tile(ime + 1, ipe, jps, jpe) ! empty, as within a wide boundary zone
   end do
   call exchange_state(reading=.false.)
   cells(ips:ipe, 1:nz, jps:jpe, :) = untouched
   surface(ips:ipe, jps:jpe, :) = untouched
   if (any(cells /= untouched) .or. any(surface /= untouched)) error stop 'a halo was written'

contains

   subroutine exchange_state(reading)
      logical, intent(in) :: reading
      integer :: unit, k, a

      open (newunit=unit, file='state.bin', access='stream', status='old')
      read (unit) nx, ny, nz, steps, dt, ep_2, r_v, cp, cpv, cliq, cice, svpt0, psat, xlv, xls, &
         xlf, rhoair0, rhowater, rhosnow, epsilon
      if (reading) then
         call allocate_patch()
         read (unit) ((cells(ips:ipe, k, jps:jpe, a), k=1, nz), a=theta, qs), &
            surface(ips:ipe, jps:jpe, :), ((cells(ips:ipe, k, jps:jpe, a), k=1, nz), a=refl, dz8w)
      else
         write (unit) ((cells(ips:ipe, k, jps:jpe, a), k=1, nz), a=theta, qs), &
            surface(ips:ipe, jps:jpe, :), ((cells(ips:ipe, k, jps:jpe, a), k=1, nz), a=refl, dz8w)
      end if
      close (unit)
   end subroutine exchange_state

   subroutine allocate_patch()
      ipe = ips + nx - 1
      jpe = jps + ny - 1
      ims = ips - halo
      ime = ipe + halo
      jms = jps - halo
      jme = jpe + halo
      allocate (cells(ims:ime, nz + 1, jms:jme, dz8w), surface(ims:ime, jms:jme, sr), &
                source=untouched)
   end subroutine allocate_patch

   ! An absent argument is passed on as absent, as the driver of WRF does with its own.
   subroutine advance_tile(its, ite, jts, jte)
      integer, intent(in) :: its, ite, jts, jte

      if (mode == 'required_only') then
         call call_scheme([its, ite, jts, jte])
      else
         call call_scheme([its, ite, jts, jte], surface(:, :, snownc), surface(:, :, snowncv), &
                          cells(:, :, :, refl), diagflag=step == steps, &
                          switch=merge(0, 1, mode == 'switched_off'))
      end if
   end subroutine advance_tile

   subroutine call_scheme(bounds, snow, step_snow, refl_10cm, diagflag, switch)
      integer, intent(in) :: bounds(4)
      real, intent(inout), optional :: snow(ims:ime, jms:jme), step_snow(ims:ime, jms:jme)
      real, intent(inout), optional :: refl_10cm(ims:ime, nz + 1, jms:jme)
      logical, intent(in), optional :: diagflag
      integer, intent(in), optional :: switch

      call wsm5(TH=cells(:, :, :, theta), Q=cells(:, :, :, qv), QC=cells(:, :, :, qc), &
                QR=cells(:, :, :, qr), QI=cells(:, :, :, qi), QS=cells(:, :, :, qs), &
                DEN=cells(:, :, :, rho), PII=cells(:, :, :, pii), P=cells(:, :, :, p), &
                DELZ=cells(:, :, :, dz8w), DELT=dt, G=9.81, CPD=cp, CPV=cpv, RD=ep_2*r_v, RV=r_v, &
                T0C=svpt0, EP1=1/ep_2 - 1, EP2=ep_2, QMIN=epsilon, XLS=xls, XLV0=xlv, XLF0=xlf, &
                DEN0=rhoair0, DENR=rhowater, CLIQ=cliq, CICE=cice, PSAT=psat, &
                RAIN=surface(:, :, rainnc), RAINNCV=surface(:, :, rainncv), SNOW=snow, &
                SNOWNCV=step_snow, SR=surface(:, :, sr), REFL_10CM=refl_10cm, diagflag=diagflag, &
                do_radar_ref=switch, has_reqc=switch, has_reqi=switch, has_reqs=switch, &
                re_cloud=cells(:, :, :, re_cloud), re_ice=cells(:, :, :, re_ice), &
                re_snow=cells(:, :, :, re_snow), &
                IDS=1, IDE=ipe + 1, JDS=jps, JDE=jpe + 1, KDS=1, KDE=nz + 1, &
                IMS=ims, IME=ime, JMS=jms, JME=jme, KMS=1, KME=nz + 1, &
                ITS=bounds(1), ITE=bounds(2), JTS=bounds(3), JTE=bounds(4), KTS=1, KTE=nz)
   end subroutine call_scheme
end program wrf_stand_in

subroutine wrf_message(text)
   implicit none
   character(*), intent(in) :: text

   print '(a)', text
end subroutine wrf_message

subroutine wrf_error_fatal(text)
   implicit none
   character(*), intent(in) :: text

   !$omp critical (fatal)
   print '(2a)', 'FATAL: ', text
   stop 1
   !$omp end critical (fatal)
end subroutine wrf_error_fatal
