      ! The arguments that WSM5 and WSM6 share, by the names that Pileus has for them. The schemes
      ! have no use for g, rd, ep1 or the bounds of the domain.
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
      logical :: radii(3)
      type(named_array) :: arrays(19)
      type(constant) :: constants(14)

      radii = .false.
      if (present(has_reqc)) radii(1) = has_reqc /= 0
      if (present(has_reqi)) radii(2) = has_reqi /= 0
      if (present(has_reqs)) radii(3) = has_reqs /= 0
      arrays = [array('theta', th), array('qv', q), array('qc', qc), array('qr', qr), &
                array('qi', qi), array('qs', qs), array('density', den), array('pressure', p), &
                array('exner', pii), array('thickness', delz), array('rain', rain), &
                array('step_rain', rainncv), array('snow', snow), array('step_snow', snowncv), &
                array('frozen_fraction', sr), &
                array('reflectivity', refl_10cm, wants_reflectivity(diagflag, do_radar_ref)), &
                array('cloud_radius', re_cloud, radii(1)), array('ice_radius', re_ice, radii(2)), &
                array('snow_radius', re_snow, radii(3))]
      constants = [constant('gas_ratio', ep2), constant('r_vapour', rv), constant('cp_dry', cpd), &
                   constant('cp_vapour', cpv), constant('c_liquid', cliq), constant('c_ice', cice), &
                   constant('t_melt', t0c), constant('e_triple', psat), &
                   constant('l_vaporisation', xlv0), constant('l_sublimation', xls), &
                   constant('l_fusion', xlf0), constant('rho_reference', den0), &
                   constant('rho_water', denr), constant('q_tiny', qmin)]
