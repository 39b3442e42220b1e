! WSM6 from Pileus, for WRF 4.2.2 to 4.7. Its installed copy replaces
! phys/module_mp_wsm6.F, and WRF is then linked with -lpileus. PILEUS_DEVICE picks the
! device: cpu (the default), gpu or auto.
!
! The build of WRF goes on after an error, so the module is left out as well.
#if (defined(RWORDSIZE) && RWORDSIZE != 4) || defined(DOUBLE_PRECISION)
#error "Pileus computes in single precision, and this WRF is configured for double. Configure it without -r8, or restore its own phys/module_mp_wsm6.F."
#else
module module_mp_wsm6
   use, intrinsic :: iso_c_binding
   implicit none
   private
   public :: wsm6init, wsm6

   character(*), parameter :: scheme = 'wsm6', initialiser = 'wsm6init'
   real(c_float), save :: snow_density

#include "pileus_for_wrf.inc"

   ! Every step passes all but the density of snow and the switch again.
   subroutine wsm6init(den0, denr, dens, cl, cpv, hail_opt, allowed_to_read)
      real(c_float), intent(in) :: den0, denr, dens, cl, cpv
      integer, intent(in) :: hail_opt
      logical, intent(in) :: allowed_to_read

      snow_density = dens
      call start(hail_opt)
   end subroutine wsm6init

   ! Since version 4.6, WRF initialises another module in place of this one.
   subroutine start_from_namelist()
      use module_model_constants, only: rhosnow
      integer :: hail_opt

      !$omp critical (pileus_namelist)
      if (.not. c_associated(context)) then
         call nl_get_hail_opt(1, hail_opt)
         snow_density = rhosnow
         call start(hail_opt)
      end if
      !$omp end critical (pileus_namelist)
   end subroutine start_from_namelist

   ! WRF passes the arguments from re_qc_bg to errflg since version 4.6.
   subroutine wsm6(th, q, qc, qr, qi, qs, qg, den, pii, p, delz, delt, g, cpd, cpv, rd, rv, t0c, &
                   ep1, ep2, qmin, xls, xlv0, xlf0, den0, denr, cliq, cice, psat, &
                   rain, rainncv, snow, snowncv, sr, refl_10cm, diagflag, do_radar_ref, &
                   graupel, graupelncv, has_reqc, has_reqi, has_reqs, re_cloud, re_ice, re_snow, &
                   ids, ide, jds, jde, kds, kde, ims, ime, jms, jme, kms, kme, &
                   its, ite, jts, jte, kts, kte, wetscav_on, evapprod, rainprod, &
                   re_qc_bg, re_qi_bg, re_qs_bg, re_qc_max, re_qi_max, re_qs_max, errmsg, errflg)
      integer, intent(in) :: ids, ide, jds, jde, kds, kde, ims, ime, jms, jme, kms, kme
      integer, intent(in) :: its, ite, jts, jte, kts, kte
      real(c_float), target, intent(inout) :: qg(ims:ime, kms:kme, jms:jme)
      real(c_float), dimension(ims:ime, jms:jme), target, intent(inout), optional :: &
         graupel, graupelncv
      logical, intent(in), optional :: wetscav_on
      real(c_float), dimension(ims:ime, kms:kme, jms:jme), optional :: evapprod, rainprod
      real(c_float), intent(in), optional :: re_qc_bg, re_qi_bg, re_qs_bg
      real(c_float), intent(in), optional :: re_qc_max, re_qi_max, re_qs_max
      character(*), intent(out), optional :: errmsg
      integer, intent(out), optional :: errflg
#include "wsm_arguments.inc"

      call refuse_wet_scavenging(wetscav_on, present(rainprod))
      if (present(errflg)) then
         errflg = 0
         errmsg = ''
         call start_from_namelist()
         if (any(radii) .and. &
             differ([re_qc_bg, re_qi_bg, re_qs_bg, re_qc_max, re_qi_max, re_qs_max], &
                    [2.49e-6, 4.99e-6, 9.99e-6, 50e-6, 125e-6, 999e-6])) &
            call refuse('take other limits on radii. Undo the change to RE_Q*_BG or RE_Q*_MAX')
      end if
      call advance(pileus_bounds(ims, ime, kms, kme, jms, jme), &
                   pileus_bounds(its, ite, kts, kte, jts, jte), delt, &
                   [arrays, array('qg', qg), array('graupel', graupel), &
                    array('step_graupel', graupelncv)], &
                   [constants, constant('rho_snow', snow_density)])
   end subroutine wsm6
end module module_mp_wsm6
#endif
