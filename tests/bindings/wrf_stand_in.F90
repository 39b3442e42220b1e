! Calls the modules as WRF does: by keyword, from an OpenMP loop over tiles, on (i, k, j) arrays
! with halos and a spare level. It advances state.bin in place; test_wrf.c describes that file, and
! gives the modes.
!
! usage: wrf_stand_in MODE
program wrf_stand_in
   use, intrinsic :: iso_fortran_env, only: int32
   use module_model_constants
   use module_mp_morr_two_moment
   use module_mp_wsm5
   use module_mp_wsm6
   implicit none

   enum, bind(c)
      enumerator :: theta = 1, qv, qc, qr, qi, qs, qg, nr, ni, ns, ng, rho, p, pii, dz8w
      enumerator :: refl, re_cloud, re_ice, re_snow, w, qrcuten, qscuten, qicuten
      enumerator :: rainnc = 1, snownc, graupelnc, rainncv, snowncv, graupelncv, sr
   end enum
   integer, parameter :: halo = 5, ips = 12, jps = -3, tiles_x = 2, tiles_y = 3
   real, parameter :: untouched = -huge(1.0)

   real, allocatable, target :: cells(:, :, :, :), surface(:, :, :)
   real :: dt
   integer(int32) :: nx, ny, nz, steps, mp_physics
   integer :: ipe, jpe, ims, ime, jms, jme, step, tile
   character(16) :: mode

   ! These are absent arguments unless the mode gives them, as in the driver of WRF.
   real, pointer, contiguous :: snow(:, :) => null(), step_snow(:, :) => null()
   real, pointer, contiguous :: graupel(:, :) => null(), step_graupel(:, :) => null()
   real, pointer, contiguous :: refl_10cm(:, :, :) => null(), rainprod(:, :, :) => null()
   integer, allocatable :: switch
   logical, allocatable :: diagflag, wetscav_on
   real, allocatable :: re_qc_bg, re_qi_bg, re_qs_bg, re_qc_max, re_qi_max, re_qs_max

   call get_command_argument(1, mode)
   call exchange_state(reading=.true.)
   call choose_arguments()
   if (mode /= 'no_init' .and. .not. allocated(re_qc_bg)) then
      call initialise()
      call initialise() ! as for a nest
   end if
   do step = 1, steps
      if (mode /= 'required_only') diagflag = step == steps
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
      read (unit) nx, ny, nz, steps, mp_physics, hail_switch, dt, ep_2, r_v, cp, cpv, cliq, cice, &
         svpt0, psat, xlv, xls, xlf, rhoair0, rhowater, rhosnow, epsilon
      if (reading) then
         call allocate_patch()
         read (unit) ((cells(ips:ipe, k, jps:jpe, a), k=1, nz), a=theta, re_snow), &
            surface(ips:ipe, jps:jpe, :)
      else
         write (unit) ((cells(ips:ipe, k, jps:jpe, a), k=1, nz), a=theta, re_snow), &
            surface(ips:ipe, jps:jpe, :)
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
      allocate (cells(ims:ime, nz + 1, jms:jme, qicuten), surface(ims:ime, jms:jme, sr), &
                source=untouched)
      cells(ips:ipe, 1:nz, jps:jpe, w:) = 0
   end subroutine allocate_patch

   subroutine choose_arguments()
      if (mode == 'required_only') return
      snow => surface(:, :, snownc)
      step_snow => surface(:, :, snowncv)
      graupel => surface(:, :, graupelnc)
      step_graupel => surface(:, :, graupelncv)
      refl_10cm => cells(:, :, :, refl)
      switch = merge(0, 1, mode == 'switched_off')
      if (index(mode, 'chem') == 1) rainprod => cells(:, :, :, w)
      if (mode == 'chem' .or. mode == 'chem_wetscav') wetscav_on = mode == 'chem_wetscav'
      if (mode == 'cumulus_rain') cells(ipe, nz, jpe, qrcuten) = 1e-8
      if (mode == 'cumulus_snow') cells(ips, 1, jps, qscuten) = 1e-8
      if (mode == 'cumulus_ice') cells(ips, 2, jpe, qicuten) = 1e-8
      if (index(mode, 'v4.6') == 1) then
         re_qc_bg = 2.49e-6
         re_qi_bg = 4.99e-6
         re_qs_bg = 9.99e-6
         re_qc_max = 50e-6
         re_qi_max = merge(150e-6, 125e-6, mode == 'v4.6_other_radii')
         re_qs_max = 999e-6
      end if
   end subroutine choose_arguments

   subroutine initialise()
      if (mp_physics == 4) call wsm5init(rhoair0, rhowater, rhosnow, cliq, cpv, .true.)
      if (mp_physics == 6) call wsm6init(rhoair0, rhowater, rhosnow, cliq, cpv, hail_switch, .true.)
      if (mp_physics == 10) call morr_two_moment_init(hail_switch)
   end subroutine initialise

#define CELLS(field) cells(:, :, :, field)
#define SHARED_ARGUMENTS \
   TH=CELLS(theta), QC=CELLS(qc), QR=CELLS(qr), QI=CELLS(qi), QS=CELLS(qs), PII=CELLS(pii), \
   P=CELLS(p), RAINNCV=surface(:, :, rainncv), SR=surface(:, :, sr), diagflag=diagflag, \
   do_radar_ref=switch, IDS=1, IDE=ipe + 1, JDS=jps, JDE=jpe + 1, KDS=1, KDE=nz + 1, IMS=ims, \
   IME=ime, JMS=jms, JME=jme, KMS=1, KME=nz + 1, ITS=its, ITE=ite, JTS=jts, JTE=jte, KTS=1, KTE=nz
#define WSM_ARGUMENTS \
   Q=CELLS(qv), DEN=CELLS(rho), DELZ=CELLS(dz8w), DELT=dt, G=g, CPD=cp, CPV=cpv, RD=r_d, RV=r_v, \
   T0C=svpt0, EP1=1/ep_2 - 1, EP2=ep_2, QMIN=epsilon, XLS=xls, XLV0=xlv, XLF0=xlf, DEN0=rhoair0, \
   DENR=rhowater, CLIQ=cliq, CICE=cice, PSAT=psat, RAIN=surface(:, :, rainnc), SNOW=snow, \
   SNOWNCV=step_snow, REFL_10CM=refl_10cm, has_reqc=switch, has_reqi=switch, has_reqs=switch, \
   re_cloud=CELLS(re_cloud), re_ice=CELLS(re_ice), re_snow=CELLS(re_snow)

   subroutine advance_tile(its, ite, jts, jte)
      integer, intent(in) :: its, ite, jts, jte
      character(256) :: errmsg
      integer :: errflg

      errflg = 0
      if (mp_physics == 4) then
         call wsm5(SHARED_ARGUMENTS, WSM_ARGUMENTS)
      else if (mp_physics == 6 .and. allocated(re_qc_bg)) then
         errflg = 1
         call wsm6(SHARED_ARGUMENTS, WSM_ARGUMENTS, QG=CELLS(qg), GRAUPEL=graupel, &
                   GRAUPELNCV=step_graupel, re_qc_bg=re_qc_bg, re_qi_bg=re_qi_bg, &
                   re_qs_bg=re_qs_bg, re_qc_max=re_qc_max, re_qi_max=re_qi_max, &
                   re_qs_max=re_qs_max, errmsg=errmsg, errflg=errflg)
      else if (mp_physics == 6) then
         call wsm6(SHARED_ARGUMENTS, WSM_ARGUMENTS, QG=CELLS(qg), GRAUPEL=graupel, &
                   GRAUPELNCV=step_graupel, WETSCAV_ON=wetscav_on, EVAPPROD=rainprod, &
                   RAINPROD=rainprod)
      else
         call mp_morr_two_moment(SHARED_ARGUMENTS, ITIMESTEP=step, QV=CELLS(qv), QG=CELLS(qg), &
                                 NI=CELLS(ni), NS=CELLS(ns), NR=CELLS(nr), NG=CELLS(ng), &
                                 RHO=CELLS(rho), DT_IN=dt, DZ=CELLS(dz8w), HT=cells(:, 1, :, w), &
                                 W=CELLS(w), RAINNC=surface(:, :, rainnc), SNOWNC=snow, &
                                 SNOWNCV=step_snow, GRAUPELNC=graupel, GRAUPELNCV=step_graupel, &
                                 REFL_10CM=refl_10cm, qrcuten=CELLS(qrcuten), &
                                 qscuten=CELLS(qscuten), qicuten=CELLS(qicuten), &
                                 F_QNDROP=mode == 'droplets', QNDROP=CELLS(w), QLSINK=rainprod, &
                                 WETSCAV_ON=wetscav_on, EVAPPROD=rainprod, RAINPROD=rainprod, &
                                 PRECR=rainprod, PRECI=rainprod, PRECS=rainprod, PRECG=rainprod)
      end if
      if (errflg /= 0) error stop 'errflg was not cleared'
   end subroutine advance_tile
end program wrf_stand_in
