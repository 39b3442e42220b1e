! What the modules use of WRF. The constants are variables here, so that a test can choose them.
module module_model_constants
   implicit none

   real, parameter :: g = 9.81, r_d = 287.0
   real :: ep_2, r_v, cp, cpv, cliq, cice, svpt0, psat, xlv, xls, xlf
   real :: rhoair0, rhowater, rhosnow, epsilon
   integer :: hail_switch
end module module_model_constants

subroutine nl_get_hail_opt(domain, hail_opt)
   use module_model_constants, only: hail_switch
   implicit none
   integer, intent(in) :: domain
   integer, intent(out) :: hail_opt

   hail_opt = hail_switch
end subroutine nl_get_hail_opt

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
