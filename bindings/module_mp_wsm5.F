! WSM5 from Pileus, for WRF 4.2.2 to 4.7. Its installed copy replaces
! phys/module_mp_wsm5.F, and WRF is then linked with -lpileus. PILEUS_DEVICE picks the
! device: cpu (the default), gpu or auto.
!
! The build of WRF goes on after an error, so the module is left out as well.
#if (defined(RWORDSIZE) && RWORDSIZE != 4) || defined(DOUBLE_PRECISION)
#error "Pileus computes in single precision, and this WRF is configured for double. Configure it without -r8, or restore its own phys/module_mp_wsm5.F."
#else
module module_mp_wsm5
   use, intrinsic :: iso_c_binding
   implicit none
   private
   public :: wsm5init, wsm5

   character(*), parameter :: scheme = 'wsm5', initialiser = 'wsm5init'
   real(c_float), save :: snow_density

#include "pileus_for_wrf.inc"

   ! Every step passes all but the density of snow again.
   subroutine wsm5init(den0, denr, dens, cl, cpv, allowed_to_read)
      real(c_float), intent(in) :: den0, denr, dens, cl, cpv
      logical, intent(in) :: allowed_to_read

      snow_density = dens
      call start(hail_switch=0)
   end subroutine wsm5init

   subroutine wsm5(th, q, qc, qr, qi, qs, den, pii, p, delz, delt, g, cpd, cpv, rd, rv, t0c, &
                   ep1, ep2, qmin, xls, xlv0, xlf0, den0, denr, cliq, cice, psat, &
                   rain, rainncv, snow, snowncv, sr, refl_10cm, diagflag, do_radar_ref, &
                   has_reqc, has_reqi, has_reqs, re_cloud, re_ice, re_snow, &
                   ids, ide, jds, jde, kds, kde, ims, ime, jms, jme, kms, kme, &
                   its, ite, jts, jte, kts, kte)
      integer, intent(in) :: ids, ide, jds, jde, kds, kde, ims, ime, jms, jme, kms, kme
      integer, intent(in) :: its, ite, jts, jte, kts, kte
#include "wsm_arguments.inc"

      call advance(pileus_bounds(ims, ime, kms, kme, jms, jme), &
                   pileus_bounds(its, ite, kts, kte, jts, jte), delt, arrays, &
                   [constants, constant('rho_snow', snow_density)])
   end subroutine wsm5
end module module_mp_wsm5
#endif
