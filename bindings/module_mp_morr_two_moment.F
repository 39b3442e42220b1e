! The Morrison scheme from Pileus, for WRF 4.2.2 to 4.7. Its installed copy replaces
! phys/module_mp_morr_two_moment.F, and WRF is then linked with -lpileus. PILEUS_DEVICE picks the
! device: cpu (the default), gpu or auto.
!
! The build of WRF goes on after an error, so the module is left out as well.
#if (defined(RWORDSIZE) && RWORDSIZE != 4) || defined(DOUBLE_PRECISION)
#error "Pileus computes in single precision, and this WRF is configured for double. Configure it without -r8, or restore its own phys/module_mp_morr_two_moment.F."
#else
module module_mp_morr_two_moment
   use, intrinsic :: iso_c_binding
   implicit none
   private
   public :: morr_two_moment_init, mp_morr_two_moment

   character(*), parameter :: scheme = 'morrison', initialiser = 'morr_two_moment_init'

#include "pileus_for_wrf.inc"

   subroutine morr_two_moment_init(morr_rimed_ice)
      use module_model_constants, only: cp, g, r_d, r_v, ep_2
      integer, intent(in) :: morr_rimed_ice

      if (differ([cp, g, r_d, r_v, ep_2], [1004.5, 9.81, 287.0, 461.6, 287.0/461.6])) &
         call refuse('take other constants. Undo the change to cp, g, r_d, r_v or ep_2')
      call start(morr_rimed_ice)
   end subroutine morr_two_moment_init

   ! The scheme has no use for itimestep, ht, w or the bounds of the domain. The arguments from
   ! wetscav_on on serve only wet scavenging.
   subroutine mp_morr_two_moment(itimestep, th, qv, qc, qr, qi, qs, qg, ni, ns, nr, ng, &
                                 rho, pii, p, dt_in, dz, ht, w, rainnc, rainncv, sr, &
                                 snownc, snowncv, graupelnc, graupelncv, &
                                 refl_10cm, diagflag, do_radar_ref, qrcuten, qscuten, qicuten, &
                                 f_qndrop, qndrop, ids, ide, jds, jde, kds, kde, &
                                 ims, ime, jms, jme, kms, kme, its, ite, jts, jte, kts, kte, &
                                 wetscav_on, rainprod, evapprod, qlsink, precr, preci, precs, precg)
      integer, intent(in) :: ids, ide, jds, jde, kds, kde, ims, ime, jms, jme, kms, kme
      integer, intent(in) :: its, ite, jts, jte, kts, kte, itimestep
      real(c_float), dimension(ims:ime, kms:kme, jms:jme), target, intent(inout) :: &
         th, qv, qc, qr, qi, qs, qg, ni, ns, nr, ng, refl_10cm
      real(c_float), dimension(ims:ime, kms:kme, jms:jme), target, intent(in) :: &
         rho, pii, p, dz, w, qrcuten, qscuten, qicuten
      real(c_float), intent(in) :: dt_in, ht(ims:ime, jms:jme)
      real(c_float), dimension(ims:ime, jms:jme), target, intent(inout) :: &
         rainnc, rainncv, sr, snownc, snowncv, graupelnc, graupelncv
      logical, intent(in), optional :: diagflag, f_qndrop, wetscav_on
      integer, intent(in), optional :: do_radar_ref
      real(c_float), dimension(ims:ime, kms:kme, jms:jme), optional :: &
         qndrop, rainprod, evapprod, qlsink, precr, preci, precs, precg

      call refuse_wet_scavenging(wetscav_on, present(rainprod))
      if (present(f_qndrop)) then
         if (f_qndrop) call refuse('predict the number of droplets. Set progn = 0')
      end if
      if (detrains(qrcuten) .or. detrains(qscuten) .or. detrains(qicuten)) &
         call refuse('take rain, snow or ice from a cumulus scheme. Set cu_physics = 0')

      call advance(pileus_bounds(ims, ime, kms, kme, jms, jme), &
                   pileus_bounds(its, ite, kts, kte, jts, jte), dt_in, &
                   [array('theta', th), array('qv', qv), array('qc', qc), array('qr', qr), &
                    array('qi', qi), array('qs', qs), array('qg', qg), array('nr', nr), &
                    array('ni', ni), array('ns', ns), array('ng', ng), array('density', rho), &
                    array('pressure', p), array('exner', pii), array('thickness', dz), &
                    array('rain', rainnc), array('step_rain', rainncv), array('snow', snownc), &
                    array('step_snow', snowncv), array('graupel', graupelnc), &
                    array('step_graupel', graupelncv), array('frozen_fraction', sr), &
                    array('reflectivity', refl_10cm, wants_reflectivity(diagflag, do_radar_ref))], &
                   [constant ::])

   contains

      ! A count is vectorised, where any() is not.
      pure logical function detrains(tendency)
         real(c_float), intent(in) :: tendency(ims:ime, kms:kme, jms:jme)

         detrains = count(tendency(its:ite, kts:kte, jts:jte) > 0) > 0
      end function detrains
   end subroutine mp_morr_two_moment
end module module_mp_morr_two_moment
#endif
